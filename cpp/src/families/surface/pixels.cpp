// A surface pixel has a face neighbour outside the mask or outside the frame.
#include "families/surface/directions.hpp"
#include "masks/morphology.hpp"
#include "scoring/counted_contours.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

struct SurfaceScratch {
  Bitmap reference;
  Bitmap prediction;
  Bitmap apart;
  Buffer<float> squared;
};

/// Squared distances. Those that are zero, often most, are only counted.
struct Sample {
  std::span<float> positive;
  Index size;
};

void find_surface(const Bitmap& mask, const Grid& grid, Bitmap& out) {
  out.assign(mask);
  for (std::size_t axis = grid.first_axis(); axis < 3; ++axis) {
    out.apply(BitOp::intersect, mask, along(axis, 1));
    out.apply(BitOp::intersect, mask, along(axis, -1));
  }
  out.apply(BitOp::toggle, mask);
}

Sample distances(const ObjectMask& side, const Bitmap& from, const Bitmap& to, Pair& pair,
                 float* out) {
  Bitmap& apart = pair.scratch<SurfaceScratch>().apart;
  apart.assign(from);
  keep_counted(pair, side, apart);
  const Index size = apart.count();
  apart.apply(BitOp::subtract, to);
  pair.nearest().gather(to, apart, out);
  return {{out, static_cast<std::size_t>(apart.count())}, size};
}

/// As numpy.percentile, with linear interpolation. Reorders the sample.
double percentile_95(const Sample& sample) {
  if (sample.positive.empty()) {
    return 0;
  }
  const double position = 0.95 * static_cast<double>(sample.size - 1);
  const Index lower = static_cast<Index>(position) - (sample.size - std::ssize(sample.positive));
  if (lower < -1) {
    return 0;
  }
  const auto upper = sample.positive.begin() + (lower + 1);
  double below = 0;
  if (lower >= 0) {
    std::nth_element(sample.positive.begin(), upper - 1, sample.positive.end());
    below = std::sqrt(double{upper[-1]});
  }
  const double above = upper == sample.positive.end()
                           ? below
                           : std::sqrt(double{*std::min_element(upper, sample.positive.end())});
  return below + (above - below) * (position - std::floor(position));
}

Direction summed(const Sample& sample, double tolerance) {
  // A distance that equals the tolerance is within it, whichever way its float was rounded.
  const double within = tolerance * tolerance * (1 + 3e-7);
  Direction direction{.weight = static_cast<double>(sample.size)};
  Index beyond = 0;
  for (const float each : sample.positive) {
    direction.weighted_distance += std::sqrt(double{each});
    direction.largest_squared = std::max(direction.largest_squared, each);
    beyond += each > within ? 1 : 0;
  }
  direction.weight_beyond_tolerance = static_cast<double>(beyond);
  return direction;
}

} // namespace

Directions between_pixels(Pair& pair, double tolerance, bool pooled) {
  const Grid& grid = pair.grid();
  auto& [reference, prediction, apart, squared] = pair.scratch<SurfaceScratch>();
  find_surface(pair.filled(pair.reference()), grid, reference);
  find_surface(pair.filled(pair.prediction()), grid, prediction);
  float* first =
      squared.reserve(reference.count() + prediction.count() +
                      (pair.ignored().box().empty() ? 0 : pair.counts().fp + pair.counts().fn));
  const Sample forth = distances(pair.reference(), reference, prediction, pair, first);
  const Sample back =
      distances(pair.prediction(), prediction, reference, pair, first + forth.positive.size());
  const Sample both{{first, forth.positive.size() + back.positive.size()}, forth.size + back.size};
  return {summed(forth, tolerance / grid.unit), summed(back, tolerance / grid.unit),
          pooled ? percentile_95(both) : std::max(percentile_95(forth), percentile_95(back))};
}

} // namespace maskgauge::detail
