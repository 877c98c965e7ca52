// One object's state between frames.
#pragma once

#include "tracking/shape_filter/deformation.hpp"

#include <memory>

namespace maskgauge::detail {

/// Never written to while a FilterStep holds it.
struct Track {
  Shape shape;
  /// The cells of the shape's window that are not certainly background.
  Box support;
  /// The cells within one of the contour. Only there can a frame's deformation change the mask.
  std::vector<Cell> contour;
  /// On the same window, whose cells move with the object.
  Deformation deformation;
  /// The last measurement as it came, and the move that registered it.
  Shape measured;
  Point measured_offset{};
  /// The whole frame, if probabilities were taken as they came.
  std::vector<float> verbatim;
  /// Whether a measurement has corrected the velocity yet.
  bool has_velocity = false;
  /// Whether the last measurement was found near the prediction.
  bool matched = false;
  /// Frames in a row without a measurement.
  Index missed = 0;
};

/// Uses again the tracks that steps have let go of. Fresh memory costs a page fault for every 1,024
/// pixels: more than the filter's own work.
class TrackPool {
public:
  TrackPool();
  /// A track whose contents are undefined. It may outlive the pool.
  std::shared_ptr<Track> take();

private:
  struct Spares;
  std::shared_ptr<Spares> spares_;
};

} // namespace maskgauge::detail
