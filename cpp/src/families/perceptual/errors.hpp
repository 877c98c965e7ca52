// An object's wrong pixels, and how far wrong each one is.
#pragma once

#include "scoring/pair.hpp"

#include <span>

namespace maskgauge::detail {

/// Pixels, and a distance between pixel centres for each, in the order of Nearest::gather.
struct WrongPixels {
  Bits pixels;
  std::span<const float> distances;
};

/// The weights of `quality`. A contour runs half a pixel before the centre that a distance ends in.
struct Weights {
  /// In units of the smallest spacing.
  double unit = 1;

  [[nodiscard]] double of_added(std::span<const float> distances) const;
  [[nodiscard]] double of_missed(std::span<const float> distances) const;
};

/// Valid until the pair's next object.
struct Errors {
  /// With their distances to the reference.
  WrongPixels added;
  /// With their depths, or their capped distances to what was found, whichever are more.
  WrongPixels missed;
  Weights weights;
  /// The sum of the depths of the missed pixels, and of all of the reference's.
  double missed_depth = 0;
  double whole_depth = 0;
};

/// The reference must not be empty.
Errors find_errors(Pair& pair, double reach);

} // namespace maskgauge::detail
