// What one pass over a saliency map gathers: all that its scores need, but for the weighted F.
#pragma once

#include "families/soft/kernels/saliency.hpp"
#include "masks/levels.hpp"

namespace maskgauge::detail {

/// The mean and the spread of some values. For equal values the spread is exactly 0.
struct Spread {
  double count = 0;
  double mean = 0;
  double squares = 0; ///< the sum of the squared deviations

  Spread operator+(const Spread& other) const;
};

/// A scaled map's values, on the background (0) and on the object (1).
struct MapParts {
  /// For each of the four quadrants around the object's centroid.
  std::array<std::array<Spread, 2>, 4> quadrants{};
  /// Of the values truncated to 8 bits.
  std::array<std::array<Index, 256>, 2> histograms{};

  [[nodiscard]] Spread side(std::size_t side) const {
    return quadrants[0][side] + quadrants[1][side] + quadrants[2][side] + quadrants[3][side];
  }
};

class MapSurvey {
public:
  /// `object` has the frame's box, and the map's range has been checked.
  MapParts run(const Bitmap& object, Levels& map, const LevelScale& scale);

private:
  std::array<LevelCounts, 8> counts_{};
  std::array<ShareSums, 8> sums_{};
  Buffer<std::uint8_t> levels_;
};

} // namespace maskgauge::detail
