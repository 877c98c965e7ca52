// The rim of Boundary IoU, which Boundary AP uses too.
#pragma once

#include <maskgauge/boundary_iou.hpp>

#include "base/grid.hpp"
#include "masks/bitmap.hpp"

namespace maskgauge::detail {

void check_rim_width(const BoundaryIou& family);

/// In pixels.
Index rim_width(const BoundaryIou& family, const Grid& grid);

/// The pixels of `mask` within `width` of its outside, by the chessboard distance.
void find_rim(const Bitmap& mask, Index width, Bitmap& out, Bitmap& spare);

} // namespace maskgauge::detail
