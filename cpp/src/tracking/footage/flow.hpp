// Optical flow on the coarse grid.
#pragma once

#include "tracking/footage/layer.hpp"

#include <array>

namespace maskgauge::detail {

/// For each square of a box in one frame, how far away it lies in another.
class Flow {
public:
  Flow() = default;
  /// From (H, W, 2) vectors in the pixels of `grid`. One that is not finite leads out of the frame.
  Flow(const AnyView& vectors, const CoarseGrid& grid);

  /// The flow the other way, within `box`. Where a surface is covered or uncovered there is no
  /// true answer, and the frames will not match at the one that is given.
  [[nodiscard]] Flow inverted(const Box& box) const;
  /// Layers of the other frame as they lie in `box`, which this flow covers. They must agree in
  /// their box and in their value for beyond it, which is also that of what is outside the frame.
  template <class... Layers>
  [[nodiscard]] auto pull(const Box& box, const Layers&... layers) const {
    std::array<Layer, sizeof...(layers)> pulled{Layer(box, layers.beyond())...};
    warp(std::array{layers.plane()...}, 0.5F, 1, pulled);
    return pulled;
  }
  /// The steps along each axis, in squares.
  [[nodiscard]] const Layer& x() const { return steps_[0]; }
  [[nodiscard]] const Layer& y() const { return steps_[1]; }
  /// The most that a square moves along an axis, rounded up.
  [[nodiscard]] Index reach() const { return reach_; }

private:
  void warp(std::span<const Plane> sources, float overshoot, float scale,
            std::span<Layer> outs) const;

  std::array<Layer, 2> steps_{Layer(), Layer()};
  Position last_; ///< the frame's last square
  Index reach_ = 0;
};

} // namespace maskgauge::detail
