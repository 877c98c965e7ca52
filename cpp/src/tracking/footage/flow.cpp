#include "tracking/footage/flow.hpp"

#include "base/kernels/dispatch.hpp"

#include <cmath>

namespace maskgauge::detail {

Flow::Flow(const AnyView& vectors, const CoarseGrid& grid)
    : x_(grid.reduce(vectors, 0)), y_(grid.reduce(vectors, 1)),
      last_{static_cast<float>(grid.frame.end[1] - 1), static_cast<float>(grid.frame.end[2] - 1)} {
  const float outside = last_.y + last_.x + 2;
  const float scale = 1 / static_cast<float>(grid.factor);
  for (Layer* layer : {&x_, &y_}) {
    for (Index y = 0; y < grid.frame.end[1]; ++y) {
      float* row = &layer->at(y, 0);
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
  other.x_ = other.y_ = Layer(box);
  other.last_ = last_;
  other.reach_ = reach_;
  // The answer v satisfies v(p) = -flow(p + v(p)). Three rounds of that come close enough.
  for (int round = 0; round < 3; ++round) {
    Layer x = other.warp(x_, box, HUGE_VALF, -1);
    other.y_ = other.warp(y_, box, HUGE_VALF, -1);
    other.x_ = std::move(x);
  }
  return other;
}

Layer Flow::warp(const Layer& layer, const Box& box, float overshoot, float scale) const {
  Layer out(box, layer.beyond());
  kernels<FootageKernels>().warp(
      {layer.plane(), layer.beyond(), y_.plane(), x_.plane(), last_, overshoot, scale},
      out.plane());
  return out;
}

} // namespace maskgauge::detail
