// What the default filter holds of one object after one frame, and how evidence changes it.
#pragma once

#include "tracking/footage/picture.hpp"
#include "tracking/footage/recent_mean.hpp"
#include "tracking/footage/votes.hpp"

namespace maskgauge::detail {

/// Never written to while a FilterStep holds it. Layers are on the coarse grid, in one box, unless
/// they say otherwise.
struct Belief {
  /// The measurement's weight against a forecast that is trusted in full.
  [[nodiscard]] double gain() const;
  /// Writes the measurement, with the correction added, at the frame's resolution.
  void draw(Shape& out) const;

  std::shared_ptr<const Picture> picture;
  /// At the frame's resolution, in its own box.
  std::shared_ptr<const Layer> measured;
  /// The same on the coarse grid.
  Layer votes;
  /// The evidence of like squares nearby. Its box is empty on a frame that has none.
  Layer pooled;
  /// What all other evidence adds to the votes.
  Layer correction;
  /// The weighted mean of this frame's votes and its forecasts, which the next frame goes by.
  Layer shape;
  /// The sum of those weights.
  Layer weight;
  /// Of the object and of the rest of its box, over recent frames.
  SideCounts colours{BinCounts(colour_bins), BinCounts(colour_bins)};
  RecentMean disagreement;
  /// From 0, which leaves the measurement as it is, to 1.
  float strength = 0;
  /// Frames with a measurement in all, and frames in a row without one.
  Index seen = 0;
  Index missed = 0;
};

/// Takes a measurement whole.
Belief started(std::shared_ptr<const Picture> picture, Layer measured);
/// Weighs a measurement, which may be empty, against the frame before.
Belief corrected(const Belief& before, std::shared_ptr<const Picture> picture, Layer measured);
/// Moves the shape along the flow, with nothing to weigh it against.
Belief coasted(const Belief& before, std::shared_ptr<const Picture> picture);
/// Adds the evidence of the frame after.
Belief revised(const Belief& belief, const Belief& after);

} // namespace maskgauge::detail
