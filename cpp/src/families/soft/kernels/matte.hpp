// The per-pixel work of the gradient and connectivity errors.
#pragma once

#include "families/soft/kernels/tile.hpp"

namespace maskgauge::detail {

inline constexpr Index gradient_reach = 4;
/// Connectivity is followed through this many thresholds, evenly spaced up to white.
inline constexpr int connectivity_steps = 10;

/// The two factors of a Gaussian's derivative, from the middle outward.
struct GradientFilter {
  float smooth[gradient_reach + 1];
  float slope[gradient_reach + 1];
};

struct MatteKernels {
  /// Adds the squared differences of the gradients' magnitudes. The patches have a margin of
  /// gradient_reach.
  void (*add_gradient_error)(const Tile& tile, const Patch& reference, const Patch& prediction,
                             const GradientFilter& filter, TileSums& sums);
  /// Writes how many thresholds both mattes reach.
  void (*steps_of_bytes)(const std::uint8_t* reference, const std::uint8_t* prediction, Index count,
                         std::uint8_t* out);
  void (*steps_of_shares)(const float* reference, const float* prediction, Index count,
                          std::uint8_t* out);
  /// Lists each x below `end` at which steps[x] is not steps[x - 1], and returns how many. It reads
  /// whole words, and may write 64 more.
  Index (*list_changes)(const std::uint8_t* steps, Index end, std::int32_t* out);
  /// `connected` is the level up to which each pixel is in the largest component.
  void (*add_connectivity_error)(const Tile& tile, const Patch& reference, const Patch& prediction,
                                 const Patch& connected, TileSums& sums);
};

} // namespace maskgauge::detail
