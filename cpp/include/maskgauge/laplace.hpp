// The Laplace distance: the lengths of the non-crossing trajectories between the two contours.
#pragma once

#include <maskgauge/column.hpp>

namespace maskgauge {

struct LaplaceScores {
  double laplace_mean = 0;
  double laplace_max = 0;
  std::int64_t laplace_unmatched = 0; ///< wrong pixels in regions that no trajectory crosses

  static void fields(auto& self, auto&& visit) {
    visit("laplace_mean", self.laplace_mean, Better::lower, Unit::length);
    visit("laplace_max", self.laplace_max, Better::lower, Unit::length);
    visit("laplace_unmatched", self.laplace_unmatched, Better::lower, Unit::pixels);
  }
};

struct Laplace {
  using Scores = LaplaceScores;
  static constexpr const char* name = "laplace";

  static void parameters(auto& /*self*/, auto&& /*visit*/) {}
  bool operator==(const Laplace&) const = default;
};

} // namespace maskgauge
