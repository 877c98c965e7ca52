// The contour accuracy F of DAVIS (Perazzi et al., CVPR 2016), exactly. 2D, in pixels whatever the
// spacing. 1 if neither mask has a boundary, 0 if only one has.
#pragma once

#include <maskgauge/column.hpp>

namespace maskgauge {

struct BoundaryScores {
  double boundary_f = 0;

  static void fields(auto& self, auto&& visit) {
    visit("boundary_f", self.boundary_f, Better::higher, Unit::none);
  }
};

struct Boundary {
  using Scores = BoundaryScores;
  static constexpr const char* name = "boundary";

  double tolerance = 0.008; ///< the matching radius as a share of the diagonal, rounded up

  static void parameters(auto& self, auto&& visit) { visit("tolerance", self.tolerance); }
  bool operator==(const Boundary&) const = default;
};

} // namespace maskgauge
