#include <maskgauge/matte.hpp>

#include "families/soft/connectivity.hpp"
#include "families/soft/difference.hpp"
#include "families/soft/tiles.hpp"
#include "masks/morphology.hpp"

#include <cmath>
#include <limits>

namespace maskgauge::detail {
namespace {

struct MatteScratch {
  Bitmap differs;
  Bitmap near;
  Bitmap spare;
  Connectivity connectivity;
};

/// A deviation of 1.4 pixels. The squares of the two-dimensional filter sum to 1.
GradientFilter gradient_filter() {
  constexpr double deviation = 1.4;
  const auto bell = [](double x) { return std::exp(-x * x / (2 * deviation * deviation)); };
  double smooth_squares = 0;
  double slope_squares = 0;
  for (Index offset = -gradient_reach; offset <= gradient_reach; ++offset) {
    const auto x = static_cast<double>(offset);
    smooth_squares += bell(x) * bell(x);
    slope_squares += x * x * bell(x) * bell(x);
  }
  GradientFilter filter{};
  for (Index offset = 0; offset <= gradient_reach; ++offset) {
    const auto x = static_cast<double>(offset);
    filter.smooth[offset] = static_cast<float>(bell(x) / std::sqrt(smooth_squares));
    filter.slope[offset] = static_cast<float>(x * bell(x) / std::sqrt(slope_squares));
  }
  return filter;
}

/// Each matte is stretched to span 0 to 1 before its gradient is taken, as in the kits.
LevelScale stretched(Levels& levels) {
  const auto [low, high] = levels.extent();
  const bool flat = high - low <= std::numeric_limits<double>::epsilon() * levels.white();
  return {low, flat ? levels.white() : high - low, false};
}

/// The pixels whose gradients can differ: those near one where the stretched mattes do.
void find_near(Levels& reference, Levels& prediction, MatteScratch& scratch) {
  const auto share = [](Levels& levels, std::size_t end) {
    return levels.extent()[end] / levels.white();
  };
  scratch.near.assign(scratch.differs);
  if (share(reference, 0) != share(prediction, 0)) {
    scratch.near.fill(scratch.differs.box());
    return;
  }
  if (share(reference, 1) != share(prediction, 1)) {
    reference.at_least(reference.level_above(reference.extent()[0]), scratch.spare);
    scratch.near.apply(BitOp::unite, scratch.spare);
  }
  spread(scratch.near, BitOp::unite, {0, gradient_reach, gradient_reach}, scratch.spare);
}

double gradient_error(Levels& reference, Levels& prediction, const Bitmap& pixels) {
  static const GradientFilter filter = gradient_filter();
  const std::array scales{stretched(reference), stretched(prediction)};
  std::array<Patch, 2> patches{};
  TileSums sums;
  for_each_tile(pixels, [&](const Tile& tile) {
    read_patch(reference.rows(), scales[0], tile, gradient_reach, patches[0]);
    read_patch(prediction.rows(), scales[1], tile, gradient_reach, patches[1]);
    kernels<MatteKernels>().add_gradient_error(tile, patches[0], patches[1], filter, sums);
  });
  return sums.total();
}

} // namespace

template <> void check(const MatteDifference& /*family*/) {}

template <> MatteDifferenceScores measure(const MatteDifference& /*family*/, Pair& pair) {
  check_is_image(pair.grid(), MatteDifference::name);
  SoftPair& soft = SoftPair::of(pair);
  return soft.is_open() ? measure_difference(pair, soft.scored(), nullptr)
                        : MatteDifferenceScores{};
}

template <>
void link(const MatteDifference& /*family*/, TraceReader before, TraceReader now,
          MatteDifferenceScores& scores) {
  scores.dtssd = dtssd(before, now);
}

template <> void check(const Matte& /*family*/) {}

template <> MatteScores measure(const Matte& /*family*/, Pair& pair) {
  check_is_image(pair.grid(), Matte::name);
  SoftPair& soft = SoftPair::of(pair);
  if (!soft.is_open()) {
    return {};
  }
  auto& scratch = pair.scratch<MatteScratch>();
  const Bitmap* scored = soft.scored();
  MatteScores scores{measure_difference(pair, scored, &scratch.differs)};
  if (pair.grid().frame().empty()) {
    return scores;
  }
  find_near(soft.reference(), soft.prediction(), scratch);
  if (scored != nullptr) {
    scratch.near.apply(BitOp::intersect, *scored);
    scratch.differs.apply(BitOp::intersect, *scored);
  }
  scores.grad = gradient_error(soft.reference(), soft.prediction(), scratch.near) / 1000;
  scores.conn =
      scratch.connectivity.error(soft.reference(), soft.prediction(), scratch.differs) / 1000;
  return scores;
}

template <>
void link(const Matte& /*family*/, TraceReader before, TraceReader now, MatteScores& scores) {
  scores.dtssd = dtssd(before, now);
}

} // namespace maskgauge::detail
