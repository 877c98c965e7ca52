// The default filter's step from frame to frame: when an object starts, coasts and is let go.
#pragma once

#include "tracking/footage/belief.hpp"
#include "tracking/shape_filter/track.hpp"
#include "tracking/shape_filter/tracker.hpp"

namespace maskgauge::detail {

class FlowTracker final : public Tracker {
public:
  explicit FlowTracker(DefaultFilterOptions options);

  Dims begin_frame(const Dims& known, const Mask* measurement, const FilterInputs& inputs) override;
  void observe(const Mask& measurement) override { seen_.read(measurement, grid_); }
  void observe(const PackedMask& labels, Label label) override { seen_.read(labels, label, grid_); }
  FilterStep advance(const FilterStep& last, bool observed, const FilterInputs& inputs) override;
  void end_frame() noexcept override { footage_.end_frame(); }

private:
  [[nodiscard]] std::optional<Belief> next_belief(const Belief* before, bool observed) const;

  Footage footage_;
  Index patience_;
  Dims shape_;
  Grid grid_;
  Observation seen_;
  TrackPool pool_;
};

} // namespace maskgauge::detail
