#include "plain.hpp"

#include <cmath>

namespace plain {

Image<double> distance_to(const Bytes& sites, const mg::Spacing& spacing) {
  auto squared = drawn<double>(sites.shape, [&](Index at) { return sites[at] ? 0 : infinity; });
  for (std::size_t axis = 0; axis < sites.shape.size(); ++axis) {
    squared = drawn<double>(sites.shape, [&](Index at) {
      const Index place = sites.coordinate(at, axis);
      double least = infinity;
      for (Index by = -place; by < sites.shape[axis] - place; ++by) {
        const double gap = static_cast<double>(by) * spacing[axis];
        least = std::min(least, squared[at + by * sites.strides[axis]] + gap * gap);
      }
      return least;
    });
  }
  return drawn<double>(sites.shape, [&](Index at) { return std::sqrt(squared[at]); });
}

Image<double> signed_distance(const Bytes& mask, const mg::Spacing& spacing) {
  const double half = std::ranges::min(spacing) / 2;
  const auto outside = distance_to(mask, spacing);
  const auto inside = distance_to(inverse(mask), spacing);
  return drawn<double>(mask.shape,
                       [&](Index at) { return mask[at] ? half - inside[at] : outside[at] - half; });
}

Bytes inverse(const Bytes& mask) {
  return drawn(mask.shape, [&](Index at) { return !mask[at]; });
}

bool has_contour(const Bytes& mask) {
  return mask != Bytes(mask.shape, 0) && mask != Bytes(mask.shape, 1);
}

Pair filled(const Pair& pair) {
  const auto fill = [&](const Bytes& mask) {
    const auto distance_to_class = [&](int value) {
      const auto sites = [&](Index at) { return pair.scored[at] && mask[at] == value; };
      return distance_to(drawn(mask.shape, sites), pair.spacing);
    };
    const auto object = distance_to_class(1);
    const auto background = distance_to_class(0);
    return drawn(mask.shape, [&](Index at) { return object[at] < background[at] * (1 - 1e-12); });
  };
  if (pair.scored == Bytes(pair.scored.shape, 1)) {
    return pair;
  }
  return {fill(pair.reference), fill(pair.prediction), pair.scored, pair.spacing};
}

} // namespace plain
