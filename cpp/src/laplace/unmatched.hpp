// Regions that no trajectory crosses: stray blobs, missed objects and holes.
#pragma once

#include "laplace/regions.hpp"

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

/// Distances to the contour that a region does not touch, which stand in for its lengths.
class Unmatched {
public:
  /// The pixels of all such regions.
  const Bitmap& pixels(const Regions& regions);

  /// Calls visit(first, second, length) with the two pixels of each face from such a region to a
  /// right pixel.
  template <class Visit> void for_each_face(const Regions& regions, Pair& pair, Visit visit) {
    for (const bool to_reference : {true, false}) {
      find_faces(regions, to_reference);
      measure(pair, to_reference);
      for (const auto& [first, second] : faces_) {
        visit(first, second, (distance(first) + distance(second)) / 2);
      }
    }
  }

  /// Calls visit(pixel, length) for each pixel of such a region that touches a right pixel.
  template <class Visit> void for_each_pixel(const Regions& regions, Pair& pair, Visit visit) {
    for (const bool to_reference : {true, false}) {
      find_pixels(regions, to_reference);
      measure(pair, to_reference);
      for_each_place(queries_, [&](const Place& pixel) { visit(pixel, distance(pixel)); });
    }
  }

private:
  void find_pixels(const Regions& regions, bool to_reference);
  void find_faces(const Regions& regions, bool to_reference);
  void measure(Pair& pair, bool to_reference);
  [[nodiscard]] double distance(const Place& pixel) const {
    return std::abs(double{distances_.at(0, pixel.y, pixel.x)});
  }

  Bitmap pixels_;
  Bitmap right_;
  Bitmap measured_;
  Bitmap rim_;
  Bitmap queries_;
  std::vector<std::array<Place, 2>> faces_;
  DistanceMap distances_;
};

} // namespace maskgauge::detail::laplace
