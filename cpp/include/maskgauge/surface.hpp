// Distances between the surface pixels of two masks, in 2D and 3D. A surface is the mask less its
// face-neighbour erosion, and the frame's edge counts. With one mask empty the distances are
// infinite.
//
// With `weighted`, a surface is made of the elements of marching cubes, which lie between the
// voxels and count by their areas, as in Nikolov et al., JMIR 23(7), 2021.
#pragma once

#include <maskgauge/column.hpp>
#include <maskgauge/view.hpp>

#include <map>

namespace maskgauge {

struct SurfaceScores {
  double hausdorff = 0;
  double hd95 = 0;
  double assd = 0; ///< the mean of both directions, pooled
  double nsd = 0;  ///< the pooled share within the tolerance

  static void fields(auto& self, auto&& visit) {
    visit("hausdorff", self.hausdorff, Better::lower, Unit::length);
    visit("hd95", self.hd95, Better::lower, Unit::length);
    visit("assd", self.assd, Better::lower, Unit::length);
    visit("nsd", self.nsd, Better::higher, Unit::none);
  }
};

struct Surface {
  using Scores = SurfaceScores;
  static constexpr const char* name = "surface";

  double tolerance = 1;  ///< for nsd, in spacing units
  bool pooled = false;   ///< hd95 over both directions together, not the larger of the two
  bool weighted = false; ///< by area
  bool balanced = false; ///< assd and nsd as the mean of the two directions' own
  std::map<Label, double> tolerances{}; ///< for the labels that do not take `tolerance`

  static void parameters(auto& self, auto&& visit) {
    visit("tolerance", self.tolerance);
    visit("pooled", self.pooled);
    visit("weighted", self.weighted);
    visit("balanced", self.balanced);
    visit("tolerances", self.tolerances);
  }
  bool operator==(const Surface&) const = default;
};

} // namespace maskgauge
