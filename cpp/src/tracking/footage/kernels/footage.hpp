// The per-pixel work on footage. Rows are read and written in whole vectors, so every plane needs
// room past its box.
#pragma once

#include "tracking/shape_filter/kernels/field.hpp"

namespace maskgauge::detail {

/// The most floats that a vector holds.
inline constexpr Index most_lanes = 16;

/// A neighbour's offset.
struct Tap {
  Index y = 0;
  Index x = 0;
};

struct Neighbourhood {
  Plane own[3];   ///< the colours at the centres
  Plane other[3]; ///< the colours at the taps
  Plane values;
  std::span<const Tap> taps;
  /// A tap's weight is close to exp(-(distance / tolerance)^2), and zero from twice that distance.
  float tolerance = 1;
};

/// A place between pixels.
struct Position {
  float y = 0;
  float x = 0;
};

struct Warp {
  float beyond = 0; ///< what the three pixels around each source's box hold
  Plane flow_y;
  Plane flow_x;
  Position last; ///< the frame's last pixel
  /// A place that is further outside the frame than this reads `beyond`, and else the nearest in
  /// it.
  float overshoot = 0;
  float scale = 1;
};

struct FootageKernels {
  /// Writes each source, interpolated where the flow leads from each pixel of its out, times
  /// `scale`. The sources share a box and a stride, and so do the outs.
  void (*warp)(const Warp& warp, std::span<const Plane> sources, std::span<const Plane> outs);
  /// A cross-bilateral filter (Eisemann and Durand, 2004) with a few scattered taps. For each pixel
  /// of the box of `mean`: with w the mean weight of the taps, `trust` is w / (w + doubt), and
  /// `mean` is that times their weighted mean.
  void (*weigh)(const Neighbourhood& around, float doubt, const Plane& mean, const Plane& trust);
};

} // namespace maskgauge::detail
