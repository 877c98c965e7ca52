// Regions that no trajectory crosses: stray blobs, missed objects and holes. The distance to the
// contour that such a region does not touch stands in for its lengths.
#pragma once

#include "families/laplace/pixel.hpp"
#include "scoring/pair.hpp"

#include <cmath>

namespace maskgauge::detail::laplace {

/// Calls visit(place) for each set pixel, in the order of memory.
template <class Visit> void for_each_place(const Bitmap& pixels, Visit visit) {
  const Bits bits = pixels.bits();
  for (Index column = bits.box.first_column(); column < bits.box.end_column(); ++column) {
    const Word* line = bits.at(0, bits.box.begin[1], column);
    for (Index y = bits.box.begin[1]; y < bits.box.end[1]; ++y) {
      for (Word word = *line++; word != 0; word &= word - 1) {
        visit(Place{static_cast<std::int32_t>(y),
                    static_cast<std::int32_t>(column * word_bits + std::countr_zero(word))});
      }
    }
  }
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
