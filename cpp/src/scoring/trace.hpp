// How a family writes its part of a frame's Trace, and reads it back.
#pragma once

#include "base/box.hpp"

#include <cstddef>
#include <cstring>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace maskgauge::detail {

/// Every item starts at a multiple of 8 bytes, so that arrays can be used in place.
constexpr std::size_t padded_to_words(std::size_t bytes) { return (bytes + 7) / 8 * 8; }

class TraceWriter {
public:
  explicit TraceWriter(std::vector<std::byte>& bytes) : bytes_(&bytes) {}

  /// An array of zeros to fill, which is valid until the next write.
  template <class T> std::span<T> append(std::size_t count) {
    put(count);
    return {reinterpret_cast<T*>(grow(count * sizeof(T))), count};
  }
  template <class T> void put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::memcpy(grow(sizeof(T)), &value, sizeof(T));
  }
  template <class T> void put_array(std::span<const T> values) {
    put(values.size());
    const std::span<const std::byte> bytes = std::as_bytes(values);
    bytes_->insert(bytes_->end(), bytes.begin(), bytes.end());
    grow(0);
  }
  void put_bits(const Bits& bits) {
    put(bits.box);
    put_array(std::span(bits.words, static_cast<std::size_t>(words_in(bits.box))));
  }

private:
  std::byte* grow(std::size_t more) {
    const std::size_t size = bytes_->size();
    bytes_->resize(padded_to_words(size + more));
    return bytes_->data() + size;
  }

  std::vector<std::byte>* bytes_;
};

/// A trace may come from a saved state, so every read is checked.
class TraceReader {
public:
  explicit TraceReader(std::span<const std::byte> bytes, std::span<const std::byte> ignored = {})
      : bytes_(bytes), ignored_(ignored) {}

  static void require(bool fits) {
    if (!fits) {
      throw std::invalid_argument("trace is damaged, or was made with other metrics");
    }
  }

  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  template <class T> T take() {
    T value;
    std::memcpy(&value, take_bytes(sizeof(T)).data(), sizeof(T));
    return value;
  }
  template <class T> std::span<const T> take_array() {
    const auto count = take<std::size_t>();
    require(count <= bytes_.size() / sizeof(T));
    return {reinterpret_cast<const T*>(take_bytes(count * sizeof(T)).data()), count};
  }
  /// A bitmap that lies within `frame`.
  Bits take_bits(const Box& frame) {
    const auto box = take<Box>();
    const std::span<const Word> words = take_array<Word>();
    require((box & frame) == box && std::ssize(words) == words_in(box));
    return {words.data(), box};
  }
  /// The frame's ignored pixels, which its trace holds once for all objects.
  [[nodiscard]] Bits ignored(const Box& frame) const {
    return ignored_.empty() ? Bits{} : TraceReader(ignored_).take_bits(frame);
  }
  std::span<const std::byte> take_bytes(std::size_t count) {
    require(count <= bytes_.size() && padded_to_words(count) <= bytes_.size());
    const std::span<const std::byte> taken = bytes_.first(count);
    bytes_ = bytes_.subspan(padded_to_words(count));
    return taken;
  }

private:
  std::span<const std::byte> bytes_;
  std::span<const std::byte> ignored_;
};

/// A family with `static constexpr bool traced = true` specializes this. It sets the scores that
/// depend on the frame before, from what `measure` wrote for the same object in both frames.
template <class F>
void link(const F& family, TraceReader before, TraceReader now, typename F::Scores& scores);

} // namespace maskgauge::detail
