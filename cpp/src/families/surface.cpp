#include <maskgauge/surface.hpp>

#include "masks/morphology.hpp"
#include "scoring/pair.hpp"

#include <cmath>
#include <limits>

namespace maskgauge::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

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

Sample distances(const Bitmap& from, const Bitmap& to, Pair& pair, float* out) {
  Bitmap& apart = pair.scratch<SurfaceScratch>().apart;
  apart.assign(from, BitOp::subtract, to);
  pair.keep_scored(apart);
  pair.nearest().gather(to, apart, out);
  return {{out, static_cast<std::size_t>(apart.count())},
          from.count() - from.count_common(pair.ignored())};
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

} // namespace

template <> void check(const Surface& family) {
  check_between(family.tolerance, 0, infinity, "tolerance");
}

template <> SurfaceScores measure(const Surface& family, Pair& pair) {
  const auto [tp, fp, fn, tn] = pair.counts();
  if (fp + fn == 0) {
    return {.nsd = 1};
  }
  if (tp + fp == 0 || tp + fn == 0) {
    return {.hausdorff = infinity, .hd95 = infinity, .assd = infinity};
  }
  const Grid& grid = pair.grid();
  auto& [reference, prediction, apart, squared] = pair.scratch<SurfaceScratch>();
  find_surface(pair.filled(pair.reference()), grid, reference);
  find_surface(pair.filled(pair.prediction()), grid, prediction);
  float* first = squared.reserve(reference.count() + prediction.count());
  const Sample forth = distances(reference, prediction, pair, first);
  const Sample back = distances(prediction, reference, pair, first + forth.positive.size());
  const Sample both{{first, forth.positive.size() + back.positive.size()}, forth.size + back.size};

  // A distance that equals the tolerance is within it, whichever way its float was rounded.
  const double within = std::pow(family.tolerance / grid.unit, 2) * (1 + 3e-7);
  double sum = 0;
  float largest = 0;
  Index beyond = 0;
  for (const float each : both.positive) {
    sum += std::sqrt(double{each});
    largest = std::max(largest, each);
    beyond += each > within ? 1 : 0;
  }
  const double hd95 =
      family.pooled ? percentile_95(both) : std::max(percentile_95(forth), percentile_95(back));
  return {.hausdorff = std::sqrt(double{largest}) * grid.unit,
          .hd95 = hd95 * grid.unit,
          .assd = sum / static_cast<double>(std::max<Index>(both.size, 1)) * grid.unit,
          .nsd = share(both.size - beyond, both.size, 1)};
}

} // namespace maskgauge::detail
