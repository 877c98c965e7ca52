// The Sobolev distance: the mean squared difference of the two signed distance maps, and of their
// gradients, near the contours. 2D and 3D. The frame's edge is not a contour; if a mask has none,
// the distance is 0 for equal masks and else infinite. Cost follows the band's area.
#pragma once

#include <maskgauge/column.hpp>

#include <optional>

namespace maskgauge {

struct SobolevScores {
  double sobolev = 0;

  static void fields(auto& self, auto&& visit) {
    visit("sobolev", self.sobolev, Better::lower, Unit::squared_length);
  }
};

struct Sobolev {
  using Scores = SobolevScores;
  static constexpr const char* name = "sobolev";

  double alpha = 0.5;             ///< the values' share, against the gradients', 0 to 1
  std::optional<double> band = 3; ///< half-width in smallest spacings; none for the whole frame

  static void parameters(auto& self, auto&& visit) {
    visit("alpha", self.alpha);
    visit("band", self.band);
  }
  bool operator==(const Sobolev&) const = default;
};

} // namespace maskgauge
