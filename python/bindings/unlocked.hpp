// Work without the GIL, by threads that come back for it every few tens of microseconds.
#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <chrono>

namespace maskgauge::python {

/// Releases the GIL while it lives. A thread that finds the GIL taken is put to sleep, and waking
/// it takes longer than the other's turn would have. So this first waits awake for such a turn to
/// end. Whose turn it is, is only a hint: the GIL itself keeps threads apart.
class Unlocked {
public:
  Unlocked() { end_turn(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    if (!try_turn()) {
      const auto limit = std::chrono::steady_clock::now() + longest_turn;
      while (!try_turn() && std::chrono::steady_clock::now() < limit) {
      }
    }
  }

  /// Runs `call`, which releases the GIL by itself for most of its time.
  template <class Call> static auto around(Call call) {
    end_turn();
    auto result = call();
    try_turn();
    return result;
  }

private:
  static constexpr std::chrono::microseconds longest_turn{30};
  static inline std::atomic<bool> taken_ = false;

  static bool try_turn() {
    return !taken_.load(std::memory_order_relaxed) &&
           !taken_.exchange(true, std::memory_order_relaxed);
  }
  static void end_turn() { taken_.store(false, std::memory_order_relaxed); }

  pybind11::gil_scoped_release release_;
};

} // namespace maskgauge::python
