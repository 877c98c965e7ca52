#include "plain.hpp"

#include <cmath>
#include <numeric>

namespace plain {
namespace {

template <class Term> double sum_scored(const Pair& pair, Term term) {
  double sum = 0;
  for (Index at = 0; at < pair.scored.size(); ++at) {
    sum += pair.scored[at] ? static_cast<double>(term(at)) : 0;
  }
  return sum;
}

double count(const Pair& pair, int in_reference, int in_prediction) {
  return sum_scored(pair, [&](Index at) {
    return pair.reference[at] == in_reference && pair.prediction[at] == in_prediction;
  });
}

double wrong(const Pair& pair) { return count(pair, 0, 1) + count(pair, 1, 0); }

double diagonal(const mg::Dims& shape, const mg::Spacing& spacing = {1, 1, 1}) {
  double squared = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    squared += std::pow(static_cast<double>(shape[axis]) * spacing[axis], 2);
  }
  return std::sqrt(squared);
}

/// Whether a face neighbour is of the other class. `beyond` stands for those outside the frame.
bool beside_other(const Bytes& mask, Index at, int beyond) {
  bool found = false;
  for (std::size_t axis = 0; axis < mask.shape.size(); ++axis) {
    for (const Index by : {-1, 1}) {
      const Index there = mask.neighbour(at, axis, by);
      found = found || (there < 0 ? beyond : mask[there]) != mask[at];
    }
  }
  return found;
}

/// The distances to `to` of the pixels of `from`.
Row directed(const Bytes& from, const Bytes& to, const mg::Spacing& spacing) {
  const auto distance = distance_to(to, spacing);
  Row found;
  for (Index at = 0; at < from.size(); ++at) {
    if (from[at]) {
      found.push_back(distance[at]);
    }
  }
  return found;
}

double share_within(const Row& distances, double limit) {
  const auto near = std::ranges::count_if(distances, [&](double each) { return each <= limit; });
  return distances.empty() ? 1 : static_cast<double>(near) / static_cast<double>(distances.size());
}

double percentile_95(Row values) {
  if (values.empty()) {
    return 0;
  }
  std::ranges::sort(values);
  const double place = 0.95 * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   place - std::floor(place));
}

bool is_empty(const Bytes& mask) { return mask == Bytes(mask.shape, 0); }

double frame_quality(double reach, const Pair& pair) {
  const double tp = count(pair, 1, 1);
  if (tp == 0) {
    return wrong(pair) == 0;
  }
  const double size = side_of(tp + count(pair, 1, 0), pair.spacing);
  const auto psi = signed_distance(pair.reference, pair.spacing);
  const auto to_found = signed_distance(
      drawn(psi.shape, [&](Index at) { return pair.reference[at] && pair.prediction[at]; }),
      pair.spacing);
  const double weight = sum_scored(pair, [&](Index at) {
    const double depth = std::isinf(psi[at]) ? 0 : -psi[at];
    return pair.reference[at] == pair.prediction[at] ? 0
           : pair.prediction[at]
               ? std::log1p(psi[at] / (reach * size))
               : std::max(std::min(to_found[at], size / 2), depth) / (reach * size);
  });
  return tp / (tp + weight);
}

} // namespace

Row measure(const mg::Overlap& /*family*/, const Pair& pair) {
  const double tp = count(pair, 1, 1);
  const double fp = count(pair, 0, 1);
  const double fn = count(pair, 1, 0);
  Row row{tp, fp, fn, count(pair, 0, 0)};
  for (const double rest : {fp + fn, (fp + fn) / 2, fp, fn}) {
    row.push_back(tp + rest > 0 ? tp / (tp + rest) : tp + fp + fn == 0);
  }
  return row;
}

Row measure(const mg::Perceptual& family, const Pair& pair) {
  const double unit = std::ranges::min(pair.spacing);
  const double limit = diagonal(pair.scored.shape, pair.spacing) / unit;
  const auto psi = signed_distance(pair.reference, pair.spacing);
  const auto weight = [&](Index at) {
    const double depth = std::min(std::abs(psi[at]) / unit + 0.5, limit);
    return (pair.reference[at] ? family.alpha_n * depth : family.alpha_p * std::log1p(depth)) /
           limit;
  };
  const double error = sum_scored(
      pair, [&](Index at) { return pair.reference[at] != pair.prediction[at] ? weight(at) : 0; });
  const double whole = sum_scored(pair, [&](Index at) { return pair.reference[at] * weight(at); });
  const double area = count(pair, 1, 0) + count(pair, 1, 1);
  const auto left_of = [](double cost, double most) {
    return most > 0 ? std::max(0.0, 1 - cost / most) : cost == 0;
  };
  double accuracy = left_of(wrong(pair), area);
  double weighted = left_of(error, whole);
  if (family.normalization == mg::Normalization::paper) {
    const double pixels = sum_scored(pair, [](Index) { return 1; });
    accuracy = 1 - wrong(pair) / (std::max(pixels, 1.0) * std::max(area, 1.0));
    weighted = 1 - error;
  }
  const double quality = frame_quality(family.reach, pair);
  return {error, accuracy, weighted, accuracy / 2, weighted / 2, quality, 0, quality};
}

Row measure(const mg::Sobolev& family, const Pair& pair) {
  if (pair.reference == pair.prediction) {
    return {0};
  }
  if (!has_contour(pair.reference) || !has_contour(pair.prediction)) {
    return {infinity};
  }
  const auto one = signed_distance(pair.reference, pair.spacing);
  const auto other = signed_distance(pair.prediction, pair.spacing);
  const auto difference = [&](Index at) { return one[at] - other[at]; };
  const double band = family.band.value_or(infinity) * std::ranges::min(pair.spacing);
  const auto in_domain = [&](Index at) {
    return std::min(std::abs(one[at]), std::abs(other[at])) <= band ||
           beside_other(pair.reference, at, pair.reference[at]) ||
           beside_other(pair.prediction, at, pair.prediction[at]);
  };
  const Pair domain{pair.reference, pair.prediction,
                    counted(drawn(one.shape, in_domain), Bytes(one.shape, 1), pair), pair.spacing};
  const double sum = sum_scored(domain, [&](Index at) {
    double gradient = 0;
    for (std::size_t axis = 0; axis < one.shape.size(); ++axis) {
      const Index before = one.neighbour(at, axis, -1);
      const Index after = one.neighbour(at, axis, 1);
      const double rise = difference(after < 0 ? at : after) - difference(before < 0 ? at : before);
      gradient += std::pow(rise / pair.spacing[axis] / (before < 0 || after < 0 ? 1 : 2), 2);
    }
    return family.alpha * std::pow(difference(at), 2) + (1 - family.alpha) * gradient;
  });
  return {sum / std::max(1.0, sum_scored(domain, [](Index) { return 1; }))};
}

Row measure(const mg::Boundary& family, const Pair& pair) {
  const auto boundary = [](const Bytes& mask) {
    return drawn(mask.shape, [&](Index at) {
      const Index east = mask.neighbour(at, mask.shape.size() - 1, 1);
      const Index south = mask.shape.size() == 2 ? mask.neighbour(at, 0, 1) : -1;
      return (east >= 0 && mask[east] != mask[at]) || (south >= 0 && mask[south] != mask[at]) ||
             (east >= 0 && south >= 0 && mask[south + 1] != mask[at]);
    });
  };
  const Bytes one = boundary(pair.reference);
  const Bytes other = boundary(pair.prediction);
  if (is_empty(one) || is_empty(other)) {
    return {is_empty(one) == is_empty(other) ? 1.0 : 0.0};
  }
  const double radius = std::ceil(family.tolerance * diagonal(one.shape));
  const double precision =
      share_within(directed(counted(other, pair.prediction, pair), one, {1, 1}), radius);
  const double recall =
      share_within(directed(counted(one, pair.reference, pair), other, {1, 1}), radius);
  return {precision + recall > 0 ? 2 * precision * recall / (precision + recall) : 0};
}

Row measure(const mg::BoundaryIou& family, const Pair& pair) {
  const double width = std::max(1.0, std::nearbyint(family.width * diagonal(pair.scored.shape)));
  const auto rim = [&](const Bytes& mask) {
    // A line is an image of one row, all of which is rim.
    const bool line = mask.shape.size() == 1;
    Bytes core = line ? Bytes(mask.shape) : mask;
    for (Index pass = 0; !line && pass < 2 * static_cast<Index>(width); ++pass) {
      core = drawn(mask.shape, [&](Index at) {
        const Index before = core.neighbour(at, pass % 2, -1);
        const Index after = core.neighbour(at, pass % 2, 1);
        return before >= 0 && after >= 0 && core[before] && core[at] && core[after];
      });
    }
    return counted(drawn(mask.shape, [&](Index at) { return mask[at] && !core[at]; }), mask, pair);
  };
  const Pair rims{rim(pair.reference), rim(pair.prediction), Bytes(pair.scored.shape, 1),
                  pair.spacing};
  const double either = count(rims, 1, 1) + wrong(rims);
  return {either > 0 ? count(rims, 1, 1) / either : wrong(pair) == 0};
}

Row measure(const mg::Surface& family, const Pair& pair) {
  if (is_empty(pair.reference) != is_empty(pair.prediction)) {
    return {infinity, infinity, infinity, 0};
  }
  const auto surface = [](const Bytes& mask) {
    return drawn(mask.shape, [&](Index at) { return mask[at] && beside_other(mask, at, 0); });
  };
  const Bytes one = surface(pair.reference);
  const Bytes other = surface(pair.prediction);
  const Row there = directed(counted(one, pair.reference, pair), other, pair.spacing);
  const Row back = directed(counted(other, pair.prediction, pair), one, pair.spacing);
  Row both = there;
  both.insert(both.end(), back.begin(), back.end());
  if (both.empty()) {
    return {0, 0, 0, 1};
  }
  return {std::ranges::max(both),
          family.pooled ? percentile_95(both) : std::max(percentile_95(there), percentile_95(back)),
          std::accumulate(both.begin(), both.end(), 0.0) / static_cast<double>(both.size()),
          share_within(both, family.tolerance + 1e-9)};
}

Row measure(const mg::Volume& /*family*/, const Pair& pair) {
  const double voxel =
      std::accumulate(pair.spacing.begin(), pair.spacing.end(), 1.0, std::multiplies());
  const double one = (count(pair, 1, 1) + count(pair, 1, 0)) * voxel;
  const double other = (count(pair, 1, 1) + count(pair, 0, 1)) * voxel;
  return {one, other, std::abs(one - other),
          one + other > 0 ? 2 * std::min(one, other) / (one + other) : 1};
}

} // namespace plain
