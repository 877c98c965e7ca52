#include "scoring/pair.hpp"

#include "masks/morphology.hpp"

#include <cmath>
#include <limits>

namespace maskgauge::detail {
namespace {

struct FillScratch {
  Bitmap voids;
  Bitmap object;
  Bitmap background;
};

} // namespace

void Pair::begin_frame(const Grid& grid, const Bitmap& ignored, int threads) {
  grid_ = grid;
  threads_ = threads;
  ignored_ = &ignored;
  scored_pixels_ = grid.frame().volume() - ignored.count();
  void_reach_.reset();
  nearest_.prepare(grid, threads);
}

void Pair::begin_object(ObjectMask& reference, ObjectMask& prediction) {
  reference_ = &reference;
  prediction_ = &prediction;
  counts_.tp = reference.scored.count_common(prediction.scored);
  counts_.fp = prediction.scored.count() - counts_.tp;
  counts_.fn = reference.scored.count() - counts_.tp;
  counts_.tn = scored_pixels_ - counts_.tp - counts_.fp - counts_.fn;
}

void Pair::survey_void() {
  auto& [voids, covered, spare] = scratch<FillScratch>();
  const Box box = ignored_->box().grown(1) & grid_.frame();
  void_rim_.assign(*ignored_, box);
  spread(void_rim_, BitOp::unite, {1, 1, 1}, spare);
  keep_scored(void_rim_);

  // Widens the rim by ever larger boxes until it covers the void.
  covered.assign(void_rim_);
  Point reach{};
  double width = 0;
  for (const Index count = grid_.frame().volume() - scored_pixels_;
       covered.count_common(*ignored_) < count;) {
    width = 2 * width + 1;
    Point further{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      further[axis] = grid_.pixels_within(width, axis) - reach[axis];
      reach[axis] += further[axis];
    }
    spread(covered, BitOp::unite, further, spare);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    reach[axis] = grid_.pixels_within(width * std::sqrt(grid_.rank), axis);
  }
  void_reach_ = reach;
}

const Bitmap& Pair::filled(ObjectMask& side) {
  if (ignored_->box().empty() || side.scored.box().empty()) {
    return side.scored;
  }
  if (side.has_filled) {
    return side.filled;
  }
  if (!void_reach_) {
    survey_void();
  }
  const Point reach = void_reach_.value_or(grid_.size);
  auto& [voids, object, background] = scratch<FillScratch>();
  object.assign(void_rim_, BitOp::intersect, side.scored);
  object.shrink();
  voids.assign(*ignored_, object.box().grown(reach) & ignored_->box());
  voids.shrink();
  background.assign(void_rim_, voids.box().grown(reach) & void_rim_.box());
  background.apply(BitOp::subtract, object);

  side.filled.assign(side.scored, side.scored.box() | voids.box());
  nearest_.mark_nearer(object, background, voids, side.filled);
  side.filled.shrink();
  side.has_filled = true;
  return side.filled;
}

std::optional<double> Pair::trivial_distance() const {
  const auto [tp, fp, fn, tn] = counts_;
  if (fp + fn == 0) {
    return 0;
  }
  if (tp + fn == 0 || tp + fp == 0 || tn + fp == 0 || tn + fn == 0) {
    return std::numeric_limits<double>::infinity();
  }
  return std::nullopt;
}

} // namespace maskgauge::detail
