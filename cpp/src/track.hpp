// One object's state, and the step that takes it from frame to frame.
#pragma once

#include "contrast.hpp"
#include "deformation.hpp"
#include "observation.hpp"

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

/// The settings and the scratch memory, which all the objects of a filter share.
class Tracker {
public:
  Tracker(GainSchedule gain, const FilterOptions& options);

  /// Checks a frame's arguments, and gives its shape. `known` is that of the frames before, if any.
  Dims begin_frame(const Dims& known, const Mask* measurement, const FilterInputs& inputs);
  /// Reads the measurement of the object that is to advance next.
  template <class... Source> void observe(const Source&... source) { seen_.read(source..., grid_); }
  /// The step that follows `last`. Without `observed`, the frame has no measurement.
  FilterStep advance(const FilterStep& last, bool observed, const FilterInputs& inputs);

private:
  std::shared_ptr<Track> fresh_track();
  void predict(const FilterStep& last);
  Moved carry(const FilterStep& last, Vector2 motion, const Box& also, Track& next) const;
  void weigh(const Bitmap& shape, const FilterInputs& inputs, FilterStep& step);
  void weigh_prediction(std::optional<Vector2> residual, const FilterInputs& inputs,
                        FilterStep& step);
  [[nodiscard]] bool outlasts(Index missed, bool observed, double gain) const;
  void start(Vector2 velocity, FilterStep& step, Track& next);
  void coast(const FilterStep& last, FilterStep& step, Track& next);
  void correct(const FilterStep& last, std::optional<Vector2> residual, const FilterInputs& inputs,
               FilterStep& step, Track& next);
  void correct_deformation(const Track& before, const Moved& state, const Moved& measured,
                           Vector2 motion, const FilterInputs& inputs, Track& next);
  void blend(const Moved* state, const Moved* measured, double gain, Track& next);
  void list_contour(Track& next);
  void keep_measurement(const Point& offset, double gain, Track& next);

  GainSchedule gain_;
  FilterOptions options_;
  Dims shape_;
  Grid grid_;
  Observation seen_;
  Prediction predicted_;
  Bitmap amended_;
  Bitmap difference_;
  Bitmap scratch_;
  Deformation bend_;
  Deformation error_;
  std::vector<FlowSums> moments_;
  std::vector<std::uint8_t> holds_;
  std::vector<std::uint8_t> holds_beside_;
  FlowEstimator flow_;
  ContrastMeter meter_;
  /// Tracks that steps have let go of, whose memory is used again.
  struct Spares;
  std::shared_ptr<Spares> spares_;
};

} // namespace maskgauge::detail
