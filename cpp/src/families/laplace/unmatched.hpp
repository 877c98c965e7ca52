// Regions that no trajectory crosses: stray blobs, missed objects and holes. The distance to the
// contour that such a region does not touch stands in for its lengths.
#pragma once

#include "families/laplace/pixel.hpp"
#include "masks/set_pixels.hpp"
#include "scoring/pair.hpp"

#include <cmath>

namespace maskgauge::detail::laplace {

/// Calls visit(place) for each set pixel, in the order of memory.
template <class Visit> void for_each_place(const Bitmap& pixels, Visit visit) {
  for_each_pixel(pixels.bits(), [&](Index /*z*/, Index y, Index x) {
    visit(Place{static_cast<std::int32_t>(y), static_cast<std::int32_t>(x)});
  });
}

/// The distances from chosen pixels to a mask's contour.
class ContourDistances {
public:
  /// Shrinks the box of `queries`.
  void measure(Pair& pair, ObjectMask& mask, Bitmap& queries) {
    queries.shrink();
    if (!queries.box().empty()) {
      map_.allocate(queries.box());
      pair.nearest().write_signed(pair.filled(mask), queries, map_.window());
    }
  }
  [[nodiscard]] double at(const Place& pixel) const {
    return std::abs(double{map_.at(0, pixel.y, pixel.x)});
  }

private:
  DistanceMap map_;
};

} // namespace maskgauge::detail::laplace
