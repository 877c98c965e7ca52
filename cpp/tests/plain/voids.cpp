#include "plain.hpp"

#include <cmath>
#include <numeric>

namespace plain {

double side_of(double pixels, const mg::Spacing& spacing) {
  return std::pow(std::accumulate(spacing.begin(), spacing.end(), pixels, std::multiplies()),
                  1 / static_cast<double>(spacing.size()));
}

Bytes dilated(const Bytes& mask, const mg::Dims& radius) {
  Bytes wider = mask;
  for (std::size_t axis = 0; axis < mask.shape.size(); ++axis) {
    wider = drawn(mask.shape, [&](Index at) {
      bool found = false;
      for (Index by = -radius[axis]; by <= radius[axis] && !found; ++by) {
        const Index there = wider.neighbour(at, axis, by);
        found = there >= 0 && wider[there];
      }
      return found;
    });
  }
  return wider;
}

Bytes wide_void(const Pair& pair) {
  const Bytes& scored = pair.scored;
  if (scored == Bytes(scored.shape, 1)) {
    return Bytes(scored.shape);
  }
  const auto area_of = [&](const Bytes& mask) {
    return std::inner_product(mask.pixels.begin(), mask.pixels.end(), scored.pixels.begin(), 0.0);
  };
  const double larger = std::max(area_of(pair.reference), area_of(pair.prediction));
  const double distance =
      std::max(8 * std::ranges::min(pair.spacing), side_of(larger, pair.spacing) / 8);
  mg::Dims radius = scored.shape;
  mg::Dims shape = scored.shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    radius[axis] = std::max<Index>(2, static_cast<Index>(distance / pair.spacing[axis] + 1e-9));
    shape[axis] += 2 * radius[axis];
  }
  Bytes padded(shape);
  const auto place = [&](Index at) {
    Index there = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      there += (scored.coordinate(at, axis) + radius[axis]) * padded.strides[axis];
    }
    return there;
  };
  for (Index at = 0; at < scored.size(); ++at) {
    padded[place(at)] = scored[at];
  }
  const Bytes wide = dilated(inverse(dilated(padded, radius)), radius);
  return drawn(scored.shape, [&](Index at) { return wide[place(at)]; });
}

Bytes counted(const Bytes& contour, const Bytes& own, const Pair& pair) {
  const Bytes wide = wide_void(pair);
  const Bytes touching = dilated(wide, {1, 1, 1});
  return drawn(wide.shape, [&](Index at) {
    const bool wrong = pair.scored[at] && own[at] && pair.reference[at] != pair.prediction[at];
    return (contour[at] && !wide[at]) || (wrong && touching[at]);
  });
}

} // namespace plain
