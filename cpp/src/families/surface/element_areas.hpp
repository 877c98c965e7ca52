// The areas of the surface elements of marching cubes (Lorensen and Cline, SIGGRAPH 1987).
#pragma once

#include <array>

namespace maskgauge::detail {

/// An area for each way to fill a cube of 2 x 2 x 2 voxels. Bit 4z + 2y + x says whether voxel
/// (z, y, x) is in the mask.
using ElementAreas = std::array<double, 256>;

/// `step` is the voxels' size along z, y and x.
ElementAreas element_areas(const std::array<double, 3>& step);

} // namespace maskgauge::detail
