#pragma once

#include "buffer.hpp"

namespace maskgauge::detail::laplace {

/// A hint to the system, where it takes one.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// A buffer that is filled densely and then read out of order. When it is large, huge pages spare
/// most of its page faults and misses of the address cache.
template <class T> class LargeBuffer : public Buffer<T> {
public:
  T* reserve(Index count) {
    prefer_huge_pages(Buffer<T>::reserve(count), static_cast<std::size_t>(count) * sizeof(T));
    return this->data();
  }
  T& operator[](std::size_t index) { return this->data()[index]; }
  const T& operator[](std::size_t index) const { return this->data()[index]; }
};

} // namespace maskgauge::detail::laplace
