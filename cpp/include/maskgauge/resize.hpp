// Bringing a prediction to the reference's grid. Both grids cover the same extent, and pixels are
// sampled at their centres, as with PyTorch's "nearest-exact" and align_corners=False.
#pragma once

#include <maskgauge/packed_mask.hpp>

namespace maskgauge {

/// Each pixel takes the labels of the pixel in which its centre lies; on a border, the later one.
/// Cost follows the objects' area, and no dense image is made.
PackedMask resize_nearest(const PackedMask& mask, const Dims& shape);

/// Linear along each axis, in single precision and without smoothing. Whole levels are rounded to
/// the nearest. `out` is dense and row-major, and has as many axes as `levels`.
void resize_linear(const View<const std::uint8_t>& levels, const View<std::uint8_t>& out);
void resize_linear(const View<const std::uint16_t>& levels, const View<std::uint16_t>& out);
void resize_linear(const View<const float>& levels, const View<float>& out);

} // namespace maskgauge
