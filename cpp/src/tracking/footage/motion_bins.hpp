// How each square moves against the rest of its frame.
#pragma once

#include "tracking/footage/bin_counts.hpp"
#include "tracking/footage/flow.hpp"

namespace maskgauge::detail {

/// A frame's flow, less the camera's, in bins that widen with the speed.
class MotionBins {
public:
  MotionBins() = default;
  explicit MotionBins(const Flow& flow);

  [[nodiscard]] std::size_t at(Index y, Index x) const {
    return bins_[static_cast<std::size_t>(y * width_ + x)];
  }
  /// The motions of the squares where `votes` is positive, and of all the rest of the frame. Its
  /// surroundings alone would not do, since flow smears an object's motion over them.
  [[nodiscard]] SideCounts count(const Layer& votes) const;
  /// The median flow, which is taken for that of the background, in whole squares.
  [[nodiscard]] const Point& camera() const { return camera_; }

private:
  Point camera_{};
  Index width_ = 0;
  std::vector<std::uint16_t> bins_;
  BinCounts frame_;
};

} // namespace maskgauge::detail
