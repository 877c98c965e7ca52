// Optical flow on the coarse grid.
#pragma once

#include "tracking/footage/layer.hpp"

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
  /// A layer of the other frame as it lies in `box`, which this flow covers. What comes from
  /// outside the frame has the layer's value for beyond its box.
  [[nodiscard]] Layer pull(const Layer& layer, const Box& box) const {
    return warp(layer, box, 0.5F, 1);
  }
  /// The most that a square moves along an axis, rounded up.
  [[nodiscard]] Index reach() const { return reach_; }

private:
  [[nodiscard]] Layer warp(const Layer& layer, const Box& box, float overshoot, float scale) const;

  Layer x_;
  Layer y_;
  Position last_; ///< the frame's last square
  Index reach_ = 0;
};

} // namespace maskgauge::detail
