// Vectors of floats whose lanes stand for the bits of a bitmap. For kernel sources only.
#pragma once

#include "base/box.hpp"
#include "base/kernels/simd.hpp"

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

using Floats = xsimd::batch<float>;
using Doubles = xsimd::batch<double>;
constexpr Index lanes = Floats::size;
constexpr Word all_lanes = bit_range(0, lanes);

inline xsimd::batch_bool<float> lanes_of(Word bits) {
  if constexpr (lanes == 8) { // There, xsimd puts the mask together from four tables.
    using Words = xsimd::batch<std::uint32_t>;
    alignas(64) static constexpr std::uint32_t lane_bits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    const Words own = Words::load_aligned(lane_bits);
    return xsimd::batch_bool_cast<float>((Words(static_cast<std::uint32_t>(bits)) & own) == own);
  } else {
    return xsimd::batch_bool<float>::from_mask(bits);
  }
}

/// The chosen lanes, added in pairs as doubles.
inline Doubles widened_sum(const Floats& values, Word bits) {
  const auto halves = xsimd::widen(xsimd::select(lanes_of(bits), values, Floats(0)));
  return halves[0] + halves[1];
}

} // namespace
} // namespace maskgauge::detail
