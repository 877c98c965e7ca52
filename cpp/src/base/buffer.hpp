#pragma once

#include <maskgauge/view.hpp>

#include <memory>
#include <new>

namespace maskgauge::detail {

/// A hint to the system, where it takes one.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Uninitialized scratch memory, aligned for any vector, that only ever grows.
template <class T, bool huge_pages = false> class Buffer {
public:
  /// Room for `count` elements. The contents are lost if it has to grow.
  T* reserve(Index count) {
    if (data_ == nullptr || count > capacity_) {
      const Index capacity = count + count / 8;
      data_.reset(); // Before the allocation, to keep the peak low.
      data_.reset(static_cast<T*>(
          ::operator new(static_cast<std::size_t>(capacity) * sizeof(T), alignment)));
      capacity_ = capacity;
      if constexpr (huge_pages) {
        prefer_huge_pages(data(), static_cast<std::size_t>(count) * sizeof(T));
      }
    }
    return data();
  }
  [[nodiscard]] T* data() const { return data_.get(); }
  T& operator[](std::size_t index) const { return data()[index]; }

private:
  static constexpr std::align_val_t alignment{64};
  struct Free {
    void operator()(T* memory) const { ::operator delete(memory, alignment); }
  };
  std::unique_ptr<T, Free> data_;
  Index capacity_ = 0;
};

/// For memory that is written throughout. When it is large, huge pages spare most of its page
/// faults and misses of the address cache. They would only slow a buffer that is touched sparsely.
template <class T> using DenseBuffer = Buffer<T, true>;

} // namespace maskgauge::detail
