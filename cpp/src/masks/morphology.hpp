// Dilations, erosions and edges of bitmaps. `spare` is scratch memory.
#pragma once

#include "masks/bitmap.hpp"

namespace maskgauge::detail {

constexpr Point along(std::size_t axis, Index length) {
  Point offset{};
  offset[axis] = length;
  return offset;
}

/// Dilates (unite) or erodes (intersect) by a box that reaches `radius` each way. The bitmap keeps
/// its own box, and what lies outside that counts as unset.
void spread(Bitmap& bitmap, BitOp op, const Point& radius, Bitmap& spare);

/// Unsets the pixels with dx^2 + dy^2 <= radius^2 from some pixel of `other`. The radius is
/// below 64.
void subtract_near(Bitmap& bitmap, const Bitmap& other, Index radius, Bitmap& spare);

/// Adds to `out` the pixels of `mask` that differ from the pixel at `offset`, where the frame has
/// one.
void add_differences(const Bitmap& mask, const Point& offset, const Box& frame, Bitmap& out,
                     Bitmap& spare);

} // namespace maskgauge::detail
