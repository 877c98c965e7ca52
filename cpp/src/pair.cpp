#include "pair.hpp"

#include <cmath>
#include <limits>

namespace maskgauge::detail {
namespace {

struct FillScratch {
  Bitmap voids;
  Bitmap background;
  Buffer<float> depths;
  DistanceMap to_object;
  DistanceMap to_background;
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

void Pair::begin_object(Side& reference, Side& prediction) {
  reference_ = &reference;
  prediction_ = &prediction;
  counts_.tp = reference.scored.count_common(prediction.scored);
  counts_.fp = prediction.scored.count() - counts_.tp;
  counts_.fn = reference.scored.count() - counts_.tp;
  counts_.tn = scored_pixels_ - counts_.tp - counts_.fp - counts_.fn;
}

/// How far, along each axis, an ignored pixel can lie from its nearest scored one.
Point Pair::void_reach() {
  if (!void_reach_) {
    const Index count = grid_.frame().volume() - scored_pixels_;
    float* depths = scratch<FillScratch>().depths.reserve(count);
    nearest_.gather(nearest_.surroundings(*ignored_), *ignored_, depths);
    const double deepest = std::sqrt(*std::max_element(depths, depths + count));
    Point reach{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      reach[axis] = 1 + static_cast<Index>(std::min(1.0001 * deepest / grid_.step[axis],
                                                    static_cast<double>(grid_.size[axis])));
    }
    void_reach_ = reach;
  }
  return *void_reach_;
}

const Bitmap& Pair::filled(Side& side) {
  if (ignored_->box().empty() || side.scored.box().empty()) {
    return side.scored;
  }
  if (side.has_filled) {
    return side.filled;
  }
  const Point reach = void_reach();
  auto& [voids, background, depths, to_object, to_background] = scratch<FillScratch>();
  const Box box = side.scored.box().grown(reach) & grid_.frame();
  voids.assign(*ignored_, box);
  voids.shrink();
  background.assign_complement(side.scored, voids.box().grown(reach) & grid_.frame());
  keep_scored(background);
  to_object.allocate(voids.box());
  to_background.allocate(voids.box());
  nearest_.write(side.scored, voids, to_object.window(), {.squared = true});
  nearest_.write(background, voids, to_background.window(), {.squared = true});

  side.filled.assign(side.scored, box);
  voids.for_each_run([&filled = side.filled, object = to_object.window(),
                      other = to_background.window()](Index z, Index y, Index begin, Index end) {
    for (Index x = begin; x < end; ++x) {
      if (*object.at(z, y, x) < *other.at(z, y, x)) {
        filled.set(z, y, x);
      }
    }
  });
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
