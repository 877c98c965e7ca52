// Summing over a tile's chosen pixels. For kernel sources only.
#pragma once

#include "base/kernels/lanes.hpp"
#include "families/soft/kernels/tile.hpp"

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

/// Adds term(y, x), which gives a vector of pixels, wherever the tile has a chosen one.
template <class Term> void add_chosen(const Tile& tile, TileSums& sums, Term term) {
  alignas(64) static constexpr std::uint32_t powers[16]{
      1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  using Lanes = xsimd::batch<std::uint32_t>;
  for (Index x = 0; x < tile.box.length(2); x += lanes) {
    const Lanes own = Lanes::load_aligned(powers) << static_cast<int>(x);
    Floats sum(0);
    for (Index y = 0; y < tile.box.length(1); ++y) {
      const auto unset = xsimd::batch_bool_cast<float>((Lanes(tile.rows[y]) & own) == Lanes(0));
      sum += xsimd::select(unset, Floats(0), term(y, x));
    }
    alignas(64) float parts[lanes];
    sum.store_aligned(parts);
    for (Index lane = 0; lane < lanes; ++lane) {
      sums.columns[x + lane] += parts[lane];
    }
  }
}

/// A symmetric filter, where at(offset) gives the values and `weights` start in the middle.
template <Index reach, class At> XSIMD_INLINE Floats smoothed(const float* weights, At at) {
  Floats sum = at(0) * weights[0];
  for (Index offset = 1; offset <= reach; ++offset) {
    sum += (at(offset) + at(-offset)) * weights[offset];
  }
  return sum;
}

} // namespace
} // namespace maskgauge::detail
