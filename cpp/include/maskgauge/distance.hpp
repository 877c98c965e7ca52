// Exact Euclidean distance transforms of binary masks in 1D, 2D and 3D.
//
// Results are within 1e-6 of the true distance, relatively, at any size, and the same at any thread
// count. The frame's edge is not a contour. Time is close to linear in the pixels. `out` has the
// mask's shape, and is written fastest when one of its axes is contiguous.
#pragma once

#include <maskgauge/view.hpp>

namespace maskgauge {

struct EdtOptions {
  Spacing spacing{};
  bool squared = false;
  int threads = 1;
};

/// The distance from each non-zero pixel to the nearest zero pixel; infinity if there is none.
void edt(const AnyView& mask, const View<float>& out, const EdtOptions& options = {});

struct SignedDistanceOptions {
  Spacing spacing{};
  int threads = 1;
};

/// The distance to the nearest pixel of the other class, less half the smallest spacing: positive
/// outside the mask and negative inside.
void signed_distance(const AnyView& mask, const View<float>& out,
                     const SignedDistanceOptions& options = {});

} // namespace maskgauge
