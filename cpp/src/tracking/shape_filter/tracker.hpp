// What a filter asks of its method, frame by frame and object by object.
#pragma once

#include <maskgauge/shape_filter.hpp>

namespace maskgauge::detail {

/// An empty mask may be a dropout or a departure. An object coasts through at most this many.
inline constexpr Index most_empty_frames = 5;

/// The settings and the scratch memory, which all the objects of a filter share.
class Tracker {
public:
  Tracker() = default;
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;
  virtual ~Tracker() = default;

  /// Checks a frame's arguments, and gives its shape. `known` is that of the frames before, if any.
  virtual Dims begin_frame(const Dims& known, const Mask* measurement,
                           const FilterInputs& inputs) = 0;
  /// Reads the measurement of the object that is to advance next.
  virtual void observe(const Mask& measurement) = 0;
  virtual void observe(const PackedMask& labels, Label label) = 0;
  /// The step that follows `last`. Without `observed`, the frame has no measurement.
  virtual FilterStep advance(const FilterStep& last, bool observed, const FilterInputs& inputs) = 0;
  /// Called once every object has advanced. Nothing before it changes what the next frame sees.
  virtual void end_frame() noexcept {}
};

} // namespace maskgauge::detail
