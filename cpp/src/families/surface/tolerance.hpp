#pragma once

#include "base/grid.hpp"
#include "masks/bitmap.hpp"

#include <vector>

namespace maskgauge::detail {

/// Decides whether a distance is within a tolerance as exactly as doubles would. A header that
/// stores the spacing 0.2 as a float makes five steps 1.000000015 long, which a float cannot tell
/// from 1.
class Tolerance {
public:
  Tolerance(double tolerance, const Grid& grid);

  /// `squared` is the squared distance from `place` to the nearest of `targets`.
  [[nodiscard]] bool holds(float squared, const Point& place, const Bitmap& targets) const {
    if (squared > surely_within_ && squared <= maybe_within_) {
      return reaches(place, targets);
    }
    return squared <= surely_within_;
  }

private:
  [[nodiscard]] bool reaches(const Point& place, const Bitmap& targets) const;

  double surely_within_;
  double maybe_within_;
  /// The offsets, without their signs, that are in doubt but within the tolerance.
  std::vector<Point> close_offsets_;
};

} // namespace maskgauge::detail
