#pragma once

#include <maskgauge/view.hpp>

#include <memory>
#include <new>

namespace maskgauge::detail {

/// Uninitialized scratch memory, aligned for any vector, that only ever grows.
template <class T> class Buffer {
public:
  /// Room for `count` elements. The contents are lost if it has to grow.
  T* reserve(Index count) {
    if (data_ == nullptr || count > capacity_) {
      const Index capacity = count + count / 8;
      data_.reset(); // Before the allocation, to keep the peak low.
      data_.reset(static_cast<T*>(
          ::operator new(static_cast<std::size_t>(capacity) * sizeof(T), alignment)));
      capacity_ = capacity;
    }
    return data();
  }
  [[nodiscard]] T* data() const { return data_.get(); }

private:
  static constexpr std::align_val_t alignment{64};
  struct Free {
    void operator()(T* memory) const { ::operator delete(memory, alignment); }
  };
  std::unique_ptr<T, Free> data_;
  Index capacity_ = 0;
};

} // namespace maskgauge::detail
