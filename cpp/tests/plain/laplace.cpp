// One region at a time, by Gaussian elimination. Small masks only: it cannot follow an underflow.
#include "plain.hpp"

#include <cmath>
#include <numeric>

namespace plain {
namespace {

// What lies across a face, unless it is a pixel of the same region.
constexpr Index inner = -1;
constexpr Index outer = -2;
constexpr Index wall = -3;

struct Face {
  std::size_t axis;
  Index pixel; ///< the one across it
  Index link;  ///< that pixel's place in the region, or one of the above
  double weight;
};

struct Cell {
  Index pixel;
  std::vector<Face> faces{};
};
using Region = std::vector<Cell>;

/// In breadth-first order, which keeps the matrix banded.
Region region_at(const Pair& pair, Index seed, Image<Index>& places) {
  const auto kind = [&](Index at) { return 2 * pair.reference[at] + pair.prediction[at]; };
  Region region{{seed}};
  places[seed] = 0;
  for (std::size_t next = 0; next < region.size(); ++next) {
    for (std::size_t axis = 0; axis < pair.spacing.size(); ++axis) {
      for (const Index by : {-1, 1}) {
        const Index there = places.neighbour(region[next].pixel, axis, by);
        Index link = there < 0 ? wall : kind(there) == 3 ? inner : kind(there) == 0 ? outer : wall;
        if (there >= 0 && kind(there) == kind(seed)) {
          if (places[there] < 0) {
            places[there] = std::ssize(region);
            region.push_back({there});
          }
          link = places[there];
        }
        if (link != wall) {
          const double weight = (link >= 0 ? 1 : 2) / std::pow(pair.spacing[axis], 2);
          region[next].faces.push_back({axis, there, link, weight});
        }
      }
    }
  }
  return region;
}

bool touches(const Region& region, Index side) {
  return std::ranges::any_of(region, [&](const Cell& cell) {
    return std::ranges::find(cell.faces, side, &Face::link) != cell.faces.end();
  });
}

/// The potential that is 1 on `high` and 0 on the other side.
Row solve(const Region& region, Index high) {
  const Index size = std::ssize(region);
  Image<double> matrix({size, size});
  Row values(region.size());
  Index band = 0;
  for (Index row = 0; row < size; ++row) {
    for (const Face& face : region[row].faces) {
      matrix[row * size + row] += face.weight;
      values[row] += face.link == high ? face.weight : 0;
      if (face.link >= 0) {
        matrix[row * size + face.link] = -face.weight;
        band = std::max(band, face.link - row);
      }
    }
  }
  for (Index pivot = 0; pivot < size; ++pivot) {
    const Index end = std::min(size, pivot + band + 1);
    for (Index row = pivot + 1; row < end; ++row) {
      const double factor = matrix[row * size + pivot] / matrix[pivot * size + pivot];
      for (Index column = pivot; column < end; ++column) {
        matrix[row * size + column] -= factor * matrix[pivot * size + column];
      }
      values[row] -= factor * values[pivot];
    }
  }
  for (Index row = size - 1; row >= 0; --row) {
    for (Index column = row + 1; column < std::min(size, row + band + 1); ++column) {
      values[row] -= matrix[row * size + column] * values[column];
    }
    values[row] /= matrix[row * size + row];
  }
  return values;
}

/// The length of the trajectory that ends at each cell, on its way to `end`. Of `rising` and
/// `falling`, which add up to 1, the smaller is the accurate one.
Row lengths_toward(const Region& region, Index end, const Row& rising, const Row& falling,
                   const mg::Spacing& spacing) {
  const auto height = [&](std::size_t cell) {
    return rising[cell] < falling[cell] ? std::pair(0, rising[cell]) : std::pair(1, -falling[cell]);
  };
  std::vector<std::size_t> order(region.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, height);

  Row lengths(region.size());
  for (const std::size_t cell : order) {
    double total = 0;
    double upstream = 0;
    std::array<double, 2> largest{};
    for (const Face& face : region[cell].faces) {
      const double drop =
          rising[cell] < falling[cell]
              ? rising[cell] - (face.link >= 0 ? rising[face.link] : face.link == end)
              : (face.link >= 0 ? falling[face.link] : face.link != end) - falling[cell];
      const double inflow = std::max(drop, 0.0) * face.weight;
      total += inflow;
      upstream += face.link >= 0 ? inflow * lengths[face.link] : 0;
      largest[face.axis] = std::max(largest[face.axis], inflow);
    }
    if (total > 0) {
      const double step = std::hypot(largest[0] * spacing[0], largest[1] * spacing[1]);
      lengths[cell] = upstream / total + step / (largest[0] + largest[1]);
    }
  }
  return lengths;
}

double counted_faces(const Bytes& mask, const Bytes& wide) {
  double faces = 0;
  for (Index at = 0; at < mask.size(); ++at) {
    for (std::size_t axis = 0; axis < mask.shape.size(); ++axis) {
      const Index next = mask.neighbour(at, axis, 1);
      faces += next >= 0 && mask[next] != mask[at] && !(wide[next] && wide[at]);
    }
  }
  return faces;
}

} // namespace

Row measure(const mg::Laplace& /*family*/, const Pair& pair) {
  const Row counts = measure(mg::Overlap{}, pair);
  const double wrong = counts[1] + counts[2];
  if (wrong == 0) {
    return {0, 0, 0};
  }
  if (!has_contour(pair.reference) || !has_contour(pair.prediction)) {
    return {infinity, infinity, wrong};
  }

  const auto to_reference = signed_distance(pair.reference, pair.spacing);
  const auto to_prediction = signed_distance(pair.prediction, pair.spacing);
  Image<Index> places(pair.scored.shape, -1);
  Row found{0};
  const Bytes wide = wide_void(pair);
  const Bytes at_void = dilated(wide, {1, 1});
  double faces = counted_faces(pair.reference, wide) + counted_faces(pair.prediction, wide);
  double unmatched = 0;
  for (Index seed = 0; seed < places.size(); ++seed) {
    if (pair.reference[seed] == pair.prediction[seed] || places[seed] >= 0) {
      continue;
    }
    const Region region = region_at(pair, seed, places);
    const bool matched = touches(region, inner) && touches(region, outer);
    Row outward;
    Row inward;
    if (matched) {
      const Row u = solve(region, outer);
      const Row rest = solve(region, inner);
      outward = lengths_toward(region, outer, u, rest, pair.spacing);
      inward = lengths_toward(region, inner, rest, u, pair.spacing);
    }
    for (std::size_t cell = 0; cell < region.size(); ++cell) {
      const Index here = region[cell].pixel;
      unmatched += !matched && pair.scored[here];
      if (!matched && pair.scored[here] && at_void[here]) {
        found.push_back(std::abs((pair.reference[here] ? to_prediction : to_reference)[here]));
        ++faces;
      }
      for (const Face& face : region[cell].faces) {
        if (face.link >= 0 || (wide[here] && wide[face.pixel])) {
          continue;
        }
        const auto& other =
            pair.reference[here] == pair.reference[face.pixel] ? to_reference : to_prediction;
        found.push_back(matched ? (face.link == outer ? outward : inward)[cell]
                                : (std::abs(other[here]) + std::abs(other[face.pixel])) / 2);
      }
    }
  }
  return {std::accumulate(found.begin(), found.end(), 0.0) / std::max(faces, 1.0),
          std::ranges::max(found), unmatched};
}

} // namespace plain
