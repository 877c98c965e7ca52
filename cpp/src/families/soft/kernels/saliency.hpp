// The per-pixel work of the saliency scores.
#pragma once

#include "families/soft/kernels/tile.hpp"

namespace maskgauge::detail {

/// A row of the reference, whose pixels fall into four parts: part = 2 * is_right + is_object.
struct PartedRow {
  const Word* object;
  Index step; ///< from word to word
  Index width;
  Index split; ///< the first pixel on the right
};

/// Bytes are counted in several tables, so that equal neighbours do not wait for each other.
struct LevelCounts {
  static constexpr Index stripes = 4;
  std::uint32_t counts[stripes][256 + 16];
};

/// Sums of values less `origin`, which is the first of them. They are kept in a fixed number of
/// lanes, so that they round alike on every instruction set.
struct ShareSums {
  static constexpr Index lanes = 16;
  alignas(64) double sums[lanes];
  alignas(64) double squares[lanes];
  float origin;
  Index count;
};

inline constexpr Index dependency_reach = 3;

struct SaliencyKernels {
  /// Counts a row's bytes into the tables of its four parts. At least 64 can be read.
  void (*count_levels)(const std::uint8_t* levels, const PartedRow& row, LevelCounts* parts);
  /// Adds a row's shares to the sums of its four parts, and writes them truncated to 8 bits.
  void (*add_shares)(const float* shares, const PartedRow& row, ShareSums* parts,
                     std::uint8_t* levels);
  /// Adds each share, halved for every five pixels of its distance.
  void (*add_near_shares)(const Tile& tile, const Patch& shares, const float* distances,
                          Index distance_stride, TileSums& sums);
  /// Adds the lesser of each pixel's error, which is 1 less its share, and the smoothed error.
  /// `shares` is at the tile's first pixel in a Patch, with dependency_reach around it.
  void (*add_dependent_errors)(const Tile& tile, const float* shares, const float* weights,
                               TileSums& sums);
};

} // namespace maskgauge::detail
