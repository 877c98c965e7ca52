// A frame's contrast, and the gain that the schedule gives it.
#pragma once

#include "contrast/contrast.hpp"

#include <maskgauge/shape_filter.hpp>

namespace maskgauge::detail {

class Weigher {
public:
  explicit Weigher(GainSchedule gain) : gain_(std::move(gain)) {}

  [[nodiscard]] bool fixed() const { return gain_.fixed(); }
  /// The gain where the contrast is unknown.
  [[nodiscard]] double highest_gain() const { return gain_.gains().front(); }
  /// Sets the step's contrast, as read over `shape`, and its gain.
  void weigh(const Bitmap& shape, const Grid& grid, const FilterInputs& inputs, FilterStep& step);
  /// The same over a prediction, which `residual` registers to the measurement if that is nearby.
  void weigh_prediction(const Bitmap& predicted, const Bitmap& measured,
                        std::optional<Vector2> residual, const Grid& grid,
                        const FilterInputs& inputs, FilterStep& step);

private:
  GainSchedule gain_;
  ContrastMeter meter_;
  Bitmap amended_;
  Bitmap difference_;
  Bitmap scratch_;
};

} // namespace maskgauge::detail
