// Copying elements that lie apart. For kernel sources only.
#pragma once

#include <maskgauge/view.hpp>

#include <cstring>
#include <type_traits>

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

/// Returns use(stride), with a constant in its place if that is one of `steps` elements of `size`
/// bytes. Loops over such strides turn into vector code.
template <Index size, Index step, Index... steps, class Use>
auto with_known_stride(Index stride, Use use) {
  if (stride == step * size) {
    return use(std::integral_constant<Index, step * size>{});
  }
  if constexpr (sizeof...(steps) > 0) {
    return with_known_stride<size, steps...>(stride, use);
  } else {
    return use(stride);
  }
}

/// Quick for a mirrored row, and for one channel of two to four.
template <Index size>
void copy_strided(const std::byte* from, Index stride, Index count, std::byte* __restrict to) {
  const auto copy = [=](auto step) {
    for (Index index = 0; index < count; ++index) {
      std::memcpy(to + index * size, from + index * step, size);
    }
  };
  if constexpr (size == 1 || size == 2 || size == 4) {
    with_known_stride<size, -1, 2, 3, 4>(stride, copy);
  } else {
    copy(stride);
  }
}

} // namespace
} // namespace maskgauge::detail
