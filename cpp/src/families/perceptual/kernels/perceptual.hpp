#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// A mask's area, the sums of its pixels' coordinates, and its faces to the rest of the frame.
struct Geometry {
  Index area = 0;
  Point moments{};
  Index faces = 0;
};

/// Sums have the same bits for every instruction set.
struct PerceptualKernels {
  void (*take_roots)(float* values, Index count);
  double (*sum)(const float* values, Index count);
  /// The sum of ln(offset + scale * value). Each of those factors lies between 1 and 1e30.
  double (*sum_logs)(const float* values, Index count, double scale, double offset);
  /// depth = max(depth, min(sqrt(squared), cap)).
  void (*deepen)(float* depths, const float* squared, Index count, float cap);
  Geometry (*geometry)(const Bits& mask, const Box& frame);
  /// Of `values`, one for each pixel of `all`, copies those of `part`, which has the same box.
  /// Returns their number.
  Index (*pick)(const Bits& all, const Bits& part, const float* values, float* out);
};

} // namespace maskgauge::detail
