#include <maskgauge/shape_filter.hpp>

#include "tracking/footage/flow_tracker.hpp"
#include "tracking/shape_filter/arguments.hpp"
#include "tracking/shape_filter/gain_tracker.hpp"

#include <utility>

namespace maskgauge {

ShapeFilter::ShapeFilter(DefaultFilterOptions options)
    : tracker_(std::make_unique<detail::FlowTracker>(std::move(options))) {}
ShapeFilter::ShapeFilter(GainSchedule gain, const FilterOptions& options)
    : tracker_(std::make_unique<detail::GainTracker>(std::move(gain), options)) {}
ShapeFilter::ShapeFilter(ShapeFilter&&) noexcept = default;
ShapeFilter& ShapeFilter::operator=(ShapeFilter&&) noexcept = default;
ShapeFilter::~ShapeFilter() = default;

FilterStep ShapeFilter::update(const Mask& measurement, const FilterInputs& inputs) {
  tracker_->begin_frame(last_.shape(), &measurement, inputs);
  tracker_->observe(measurement);
  last_ = tracker_->advance(last_, true, inputs);
  tracker_->end_frame();
  return last_;
}

FilterStep ShapeFilter::coast(const FilterInputs& inputs) {
  tracker_->begin_frame(last_.shape(), nullptr, inputs);
  last_ = tracker_->advance(last_, false, inputs);
  tracker_->end_frame();
  return last_;
}

void ShapeFilter::reset() { last_ = {}; }

LabelShapeFilter::LabelShapeFilter(DefaultFilterOptions options)
    : tracker_(std::make_unique<detail::FlowTracker>(std::move(options))) {}
LabelShapeFilter::LabelShapeFilter(GainSchedule gain, const FilterOptions& options)
    : tracker_(std::make_unique<detail::GainTracker>(std::move(gain), options)) {}
LabelShapeFilter::LabelShapeFilter(LabelShapeFilter&&) noexcept = default;
LabelShapeFilter& LabelShapeFilter::operator=(LabelShapeFilter&&) noexcept = default;
LabelShapeFilter::~LabelShapeFilter() = default;

LabelStep LabelShapeFilter::update(const Mask& measurement, const FilterInputs& inputs) {
  tracker_->begin_frame(last_.shape(), &measurement, inputs);
  const PackedMask labels =
      measurement.view() != nullptr ? PackedMask(*measurement.view()) : measurement.packed();
  return advance(&labels, labels.shape(), inputs);
}

LabelStep LabelShapeFilter::coast(const FilterInputs& inputs) {
  return advance(nullptr, tracker_->begin_frame(last_.shape(), nullptr, inputs), inputs);
}

LabelStep LabelShapeFilter::advance(const PackedMask* labels, const Dims& shape,
                                    const FilterInputs& inputs) {
  LabelStep next = last_;
  next.shape_ = shape;
  for (const Label label : labels != nullptr ? labels->values() : std::span<const Label>{}) {
    next.objects.try_emplace(label);
  }
  Index floats = 0;
  for (auto& [label, step] : next.objects) {
    if (labels != nullptr) {
      tracker_->observe(*labels, label);
    }
    step = tracker_->advance(step, labels != nullptr, inputs);
    floats += step.track_ ? step.track_->shape.log_odds.window().box.volume() : 0;
    floats += step.belief_ ? 2 * detail::colour_bins : 0;
    detail::check_room(floats, next.objects.size(), shape);
  }
  std::erase_if(next.objects,
                [](const auto& object) { return object.second.status == TrackStatus::absent; });
  last_ = LabelStep(next); // The copy can throw, so it is made before the state changes.
  tracker_->end_frame();
  return next;
}

void LabelShapeFilter::reset() { last_ = {}; }

} // namespace maskgauge
