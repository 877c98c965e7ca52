#include <maskgauge/boundary.hpp>

#include "base/ratios.hpp"
#include "masks/morphology.hpp"
#include "scoring/counted_contours.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

struct BoundaryScratch {
  Bitmap reference;
  Bitmap prediction;
  Bitmap apart;
  Bitmap spare;
  Nearest in_pixels;
  Buffer<float> squared;
};

/// The pixels that differ from their east, south or south-east neighbour.
void find_boundary(const Bitmap& mask, const Box& frame, Bitmap& out, Bitmap& spare) {
  out.clear(mask.box().grown(1) & frame);
  for (const Point& neighbour : {Point{0, 0, 1}, Point{0, 1, 0}, Point{0, 1, 1}}) {
    add_differences(mask, neighbour, frame, out, spare);
  }
}

/// How many pixels of `apart` lie farther than `radius` from `other`. It may unset some others.
Index unmatched(Bitmap& apart, const Bitmap& other, Index radius, Pair& pair) {
  auto& scratch = pair.scratch<BoundaryScratch>();
  // A dilation reaches a word's width. Past that, distances settle what a small one leaves.
  constexpr Index most_dilated = 63;
  const Index dilated = radius <= most_dilated ? radius : 8;
  subtract_near(apart, other, dilated, scratch.spare);
  const Index count = apart.count();
  if (dilated == radius || count == 0) {
    return count;
  }
  float* squared = scratch.squared.reserve(count);
  scratch.in_pixels.prepare(pair.grid().in_pixels(), pair.threads());
  scratch.in_pixels.gather(other, apart, squared);
  return std::count_if(
      squared, squared + count,
      [limit = static_cast<float>(radius * radius)](float each) { return each > limit; });
}

double matched_share(const ObjectMask& side, const Bitmap& boundary, const Bitmap& other,
                     Index radius, Pair& pair) {
  Bitmap& counted = pair.scratch<BoundaryScratch>().apart;
  counted.assign(boundary);
  keep_counted(pair, side, counted);
  const Index count = counted.count();
  return ratio(count - unmatched(counted, other, radius, pair), count, 1);
}

} // namespace

template <> void check(const Boundary& family) {
  check_between(family.tolerance, 0, 1, "tolerance (a share of the diagonal)");
}

template <> BoundaryScores measure(const Boundary& family, Pair& pair) {
  const Grid& grid = pair.grid();
  check_not_volume(grid, Boundary::name);
  const auto [tp, fp, fn, tn] = pair.counts();
  const bool reference_has_one = tp + fn > 0 && fp + tn > 0;
  const bool prediction_has_one = tp + fp > 0 && fn + tn > 0;
  if (!reference_has_one || !prediction_has_one) {
    return {reference_has_one == prediction_has_one ? 1.0 : 0.0};
  }
  auto& scratch = pair.scratch<BoundaryScratch>();
  find_boundary(pair.filled(pair.reference()), grid.frame(), scratch.reference, scratch.spare);
  find_boundary(pair.filled(pair.prediction()), grid.frame(), scratch.prediction, scratch.spare);
  const auto radius = static_cast<Index>(std::ceil(family.tolerance * grid.in_pixels().diagonal()));
  const double precision =
      matched_share(pair.prediction(), scratch.prediction, scratch.reference, radius, pair);
  const double recall =
      matched_share(pair.reference(), scratch.reference, scratch.prediction, radius, pair);
  return {precision + recall > 0 ? 2 * precision * recall / (precision + recall) : 0};
}

} // namespace maskgauge::detail
