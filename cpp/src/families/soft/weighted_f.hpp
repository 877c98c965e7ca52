// The weighted F-measure of Margolin, Zelnik-Manor and Tal (2014).
//
// An error in the object counts for no more than the smoothed errors around it, and one in the
// background counts for more with its distance from the object. Only pixels with an error are
// visited.
#pragma once

#include "distance/nearest.hpp"
#include "families/soft/kernels/saliency.hpp"
#include "masks/levels.hpp"

namespace maskgauge::detail {

class WeightedF {
public:
  /// `object` is not empty, and has the frame's box. `background_sum` is that of the scaled map.
  double measure(const Bitmap& object, Levels& map, const LevelScale& scale, double background_sum,
                 const Grid& grid, int threads);

private:
  double missed(const Bitmap& object, Levels& map, const LevelScale& scale);
  double near_background(const Bitmap& object, Levels& map, const LevelScale& scale);

  Nearest nearest_;
  DistanceMap distances_;
  Bitmap bright_;
  Bitmap wrong_;
  Bitmap targets_;
};

} // namespace maskgauge::detail
