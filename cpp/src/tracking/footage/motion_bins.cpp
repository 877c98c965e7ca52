#include "tracking/footage/motion_bins.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

/// The bins along each axis. The outermost stay empty, to leave room for the blur.
constexpr int side = 32;
constexpr std::size_t bin_count = std::size_t{side} * side;
/// Half of the bins lie within a square, and this many times the frame's mean motion.
constexpr float spread_factor = 5;

/// The steps along one axis.
struct Steps {
  float median = 0;
  float spread = 0; ///< their mean distance from it
};

/// Goes by one square in 64.
Steps summarized(const Layer& steps) {
  std::vector<float> sample;
  for (Index y = 0; y < steps.box().end[1]; y += 8) {
    for (Index x = 0; x < steps.box().end[2]; x += 8) {
      sample.push_back(steps.at(y, x));
    }
  }
  const auto middle = sample.begin() + std::ssize(sample) / 2;
  std::ranges::nth_element(sample, middle);
  double sum = 0;
  for (const float step : sample) {
    sum += std::abs(step - *middle);
  }
  return {*middle, static_cast<float>(sum / static_cast<double>(sample.size()))};
}

} // namespace

MotionBins::MotionBins(const Flow& flow)
    : width_(flow.x().box().end[2]), bins_(static_cast<std::size_t>(flow.x().box().volume())),
      frame_(bin_count) {
  const Steps across = summarized(flow.x());
  const Steps down = summarized(flow.y());
  camera_ = {0, std::lround(down.median), std::lround(across.median)};
  const float usual = 1 + spread_factor * (across.spread + down.spread);
  const auto bin = [=](float step) {
    constexpr float middle = side / 2.F;
    return static_cast<int>(middle + (middle - 2) * step / (std::abs(step) + usual));
  };
  for (Index y = 0; y < flow.x().box().end[1]; ++y) {
    const float* xs = &flow.x().at(y, 0);
    const float* ys = &flow.y().at(y, 0);
    std::uint16_t* __restrict bins = bins_.data() + y * width_;
    for (Index x = 0; x < width_; ++x) {
      bins[x] =
          static_cast<std::uint16_t>(bin(ys[x] - down.median) * side + bin(xs[x] - across.median));
    }
  }
  frame_.add_all(bins_);
}

SideCounts MotionBins::count(const Layer& votes) const {
  SideCounts sides{BinCounts(bin_count), frame_};
  for_each_pixel(votes.box(), [&](Index y, Index x) {
    if (votes.at(y, x) > 0) {
      sides.inside.add(at(y, x));
    }
  });
  sides.outside.remove(sides.inside);
  for (BinCounts* counts : {&sides.inside, &sides.outside}) {
    counts->blur(1);
    counts->blur(side);
  }
  return sides;
}

} // namespace maskgauge::detail
