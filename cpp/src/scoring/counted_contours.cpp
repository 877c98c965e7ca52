#include "scoring/counted_contours.hpp"

#include "masks/morphology.hpp"

namespace maskgauge::detail {
namespace {

struct VoidScratch {
  Bitmap asked;
  Bitmap near_scored;
  Bitmap wide;
  Bitmap spare;
};

/// A void is wide where it holds a box that reaches this far each way from its centre.
Point half_width(const Pair& pair) {
  constexpr double least_distance = 8;
  constexpr double share_of_object = 1.0 / 8;
  constexpr Index least_pixels = 2; // For a rim across thick slices.
  const Grid& grid = pair.grid();
  const auto [tp, fp, fn, tn] = pair.counts();
  const double distance =
      std::max(least_distance, share_of_object * grid.side_of(tp + std::max(fp, fn)));
  Point radius{};
  for (std::size_t axis = grid.first_axis(); axis < 3; ++axis) {
    radius[axis] = std::max(least_pixels, grid.pixels_within(distance, axis));
  }
  return radius;
}

} // namespace

Bitmap& wide_void(Pair& pair, const Box& box) {
  // An opening, in which all beyond the frame's edge is void.
  auto& [asked, near_scored, wide, spare] = pair.scratch<VoidScratch>();
  const Point radius = half_width(pair);
  const Box frame = pair.grid().frame();
  const Box around = box.grown(radius).grown(radius) & frame.grown(radius);
  spare.assign_complement(pair.ignored(), around & frame);
  near_scored.assign(spare, around);
  spread(near_scored, BitOp::unite, radius, spare);
  spare.assign_complement(near_scored, around);
  spread(spare, BitOp::unite, radius, near_scored);
  wide.assign(spare, box & frame);
  return wide;
}

void drop_wide_void(Pair& pair, Bitmap& pixels) {
  if (pair.ignored().box().empty()) {
    return;
  }
  Bitmap& ignored = pair.scratch<VoidScratch>().asked;
  ignored.assign(pixels, BitOp::intersect, pair.ignored());
  ignored.shrink();
  pixels.apply(BitOp::subtract, wide_void(pair, ignored.box()));
}

void add_errors_at_wide_void(Pair& pair, const ObjectMask& side, Bitmap& pixels) {
  if (pair.ignored().box().empty()) {
    return;
  }
  auto& scratch = pair.scratch<VoidScratch>();
  Bitmap& wrong = scratch.asked;
  wrong.assign(side.scored, side.scored.box() & pair.ignored().box().grown(1));
  wrong.apply(BitOp::subtract,
              &side == &pair.reference() ? pair.prediction().scored : pair.reference().scored);
  wrong.shrink();
  Bitmap& near_wide = wide_void(pair, wrong.box().grown(1) & pair.grid().frame());
  spread(near_wide, BitOp::unite, {1, 1, 1}, scratch.spare);
  wrong.apply(BitOp::intersect, near_wide);
  pixels.apply(BitOp::unite, wrong);
}

} // namespace maskgauge::detail
