// The paper's step from frame to frame, under a given gain: predict, register, correct.
#pragma once

#include "tracking/shape_filter/observation.hpp"
#include "tracking/shape_filter/registration.hpp"
#include "tracking/shape_filter/track.hpp"
#include "tracking/shape_filter/tracker.hpp"
#include "tracking/shape_filter/weigher.hpp"

namespace maskgauge::detail {

class GainTracker final : public Tracker {
public:
  GainTracker(GainSchedule gain, const FilterOptions& options);

  Dims begin_frame(const Dims& known, const Mask* measurement, const FilterInputs& inputs) override;
  void observe(const Mask& measurement) override {
    seen_.read(measurement, grid_);
    seen_.soften(grid_);
  }
  void observe(const PackedMask& labels, Label label) override {
    seen_.read(labels, label, grid_);
    seen_.soften(grid_);
  }
  FilterStep advance(const FilterStep& last, bool observed, const FilterInputs& inputs) override;

private:
  void predict(const FilterStep& last);
  Moved carry(const FilterStep& last, Vector2 motion, const Box& also, Track& next) const;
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

  Weigher weigher_;
  FilterOptions options_;
  Dims shape_;
  Grid grid_;
  Observation seen_;
  Prediction predicted_;
  Deformation bend_;
  Deformation error_;
  std::vector<FlowSums> moments_;
  std::vector<std::uint8_t> holds_;
  std::vector<std::uint8_t> holds_beside_;
  FlowEstimator flow_;
  TrackPool pool_;
};

} // namespace maskgauge::detail
