#include "base/parallel.hpp"

#include <maskgauge/runtime.hpp>

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace maskgauge::detail {

void check_threads(int threads) {
  if (threads < 0) {
    throw std::invalid_argument("threads is " + std::to_string(threads) +
                                "; give a positive number, or all_threads");
  }
}

int workers_for(int threads, Index pixels, Index grain) {
  const Index useful = pixels / grain;
  if (useful < 2 || threads == 1) {
    return 1;
  }
  return static_cast<int>(
      std::min<Index>(useful, threads == all_threads ? default_threads() : threads));
}

void run_on_threads(Index count, int workers, const std::function<void(int, Index)>& task) {
  std::atomic<Index> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  Index failed_at = count;
  const auto work = [&](int worker) {
    for (Index index = next++; index < count; index = next++) {
      try {
        task(worker, index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failure_mutex);
        if (index < failed_at) {
          failed_at = index;
          failure = std::current_exception();
        }
      }
    }
  };

  std::vector<std::thread> helpers;
  try {
    for (int worker = 1; worker < std::min<Index>(workers, count); ++worker) {
      helpers.emplace_back(work, worker);
    }
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
    // The threads that did start, and this one, do all the work.
  }
  work(0);
  for (std::thread& helper : helpers) {
    helper.join();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

} // namespace maskgauge::detail
