// The distances from each of two surfaces to the other, summed up. Neither mask is empty.
#pragma once

#include "scoring/pair.hpp"

namespace maskgauge::detail {

/// From one surface to the other, in the grid's unit. A surface's parts count by `weight`.
struct Direction {
  double weight = 0;
  double weighted_distance = 0;
  double weight_beyond_tolerance = 0;
  float largest_squared = 0;
};

struct Directions {
  Direction forth;
  Direction back;
  double hd95 = 0;
};

/// Each surface pixel has the weight 1.
Directions between_pixels(Pair& pair, double tolerance, bool pooled);
/// Each surface element has its area for a weight.
Directions between_elements(Pair& pair, double tolerance, bool pooled);

} // namespace maskgauge::detail
