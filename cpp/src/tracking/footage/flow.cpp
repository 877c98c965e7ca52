#include "tracking/footage/flow.hpp"

#include "base/kernels/dispatch.hpp"

#include <cmath>

namespace maskgauge::detail {

Flow::Flow(const AnyView& vectors, const CoarseGrid& grid)
    : last_{static_cast<float>(grid.frame.end[1] - 1), static_cast<float>(grid.frame.end[2] - 1)} {
  std::ranges::move(grid.reduce(vectors, 2), steps_.begin());
  const float outside = last_.y + last_.x + 2;
  const float scale = 1 / static_cast<float>(grid.factor);
  for (Layer& layer : steps_) {
    for (Index y = 0; y < grid.frame.end[1]; ++y) {
      float* row = &layer.at(y, 0);
      std::int32_t longest = 0;
      for (Index x = 0; x < grid.frame.end[2]; ++x) {
        const float step = row[x] * scale;
        row[x] = std::abs(step) < outside ? step : outside;
      }
      for (Index x = 0; x < grid.frame.end[2]; ++x) {
        longest = std::max(longest, static_cast<std::int32_t>(std::abs(row[x])));
      }
      reach_ = std::max(reach_, Index{longest} + 1);
    }
  }
}

Flow Flow::inverted(const Box& box) const {
  Flow other;
  std::array next{Layer(box), Layer(box)};
  other.steps_ = next;
  other.last_ = last_;
  other.reach_ = reach_;
  // The answer v satisfies v(p) = -flow(p + v(p)). Three rounds of that come close enough.
  for (int round = 0; round < 3; ++round) {
    other.warp(std::array{x().plane(), y().plane()}, HUGE_VALF, -1, next);
    other.steps_.swap(next);
  }
  return other;
}

void Flow::warp(std::span<const Plane> sources, float overshoot, float scale,
                std::span<Layer> outs) const {
  std::vector<Plane> planes(outs.size());
  std::ranges::transform(outs, planes.begin(), &Layer::plane);
  kernels<FootageKernels>().warp(
      {outs[0].beyond(), y().plane(), x().plane(), last_, overshoot, scale}, sources, planes);
}

} // namespace maskgauge::detail
