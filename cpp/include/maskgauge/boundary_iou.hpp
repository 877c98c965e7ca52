// Boundary IoU (Cheng et al., CVPR 2021): the IoU of the two masks' rims. 2D, in pixels whatever
// the spacing. The frame's edge counts as outside.
#pragma once

#include <maskgauge/column.hpp>

namespace maskgauge {

struct BoundaryIouScores {
  double boundary_iou = 0;

  static void fields(auto& self, auto&& visit) {
    visit("boundary_iou", self.boundary_iou, Better::higher, Unit::none);
  }
};

struct BoundaryIou {
  using Scores = BoundaryIouScores;
  static constexpr const char* name = "boundary_iou";

  double width = 0.02; ///< the rim's chessboard width as a share of the diagonal; at least a pixel

  static void parameters(auto& self, auto&& visit) { visit("width", self.width); }
  bool operator==(const BoundaryIou&) const = default;
};

} // namespace maskgauge
