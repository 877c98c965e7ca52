#include <maskgauge/shape_filter.hpp>

#include "tracking/shape_filter/tracker.hpp"

#include <utility>

namespace maskgauge {
namespace {

/// Each label holds a window of floats. A grey image taken for labels would exhaust the memory.
constexpr Index most_frames_of_windows = 16;
constexpr Index spare_window_pixels = Index{1} << 25;

} // namespace

ShapeFilter::ShapeFilter(GainSchedule gain, const FilterOptions& options)
    : tracker_(std::make_unique<detail::Tracker>(std::move(gain), options)) {}
ShapeFilter::ShapeFilter(ShapeFilter&&) noexcept = default;
ShapeFilter& ShapeFilter::operator=(ShapeFilter&&) noexcept = default;
ShapeFilter::~ShapeFilter() = default;

FilterStep ShapeFilter::update(const Mask& measurement, const FilterInputs& inputs) {
  tracker_->begin_frame(last_.shape(), &measurement, inputs);
  tracker_->observe(measurement);
  return last_ = tracker_->advance(last_, true, inputs);
}

FilterStep ShapeFilter::coast(const FilterInputs& inputs) {
  tracker_->begin_frame(last_.shape(), nullptr, inputs);
  return last_ = tracker_->advance(last_, false, inputs);
}

void ShapeFilter::reset() { last_ = {}; }

LabelShapeFilter::LabelShapeFilter(GainSchedule gain, const FilterOptions& options)
    : tracker_(std::make_unique<detail::Tracker>(std::move(gain), options)) {}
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
  Index room = spare_window_pixels + most_frames_of_windows * shape[0] * shape[1];
  for (auto& [label, step] : next.objects) {
    if (labels != nullptr) {
      tracker_->observe(*labels, label);
    }
    step = tracker_->advance(step, labels != nullptr, inputs);
    room -= step.track_ ? step.track_->deformation.cells().volume() : 0;
    if (room < 0) {
      throw std::invalid_argument(
          "measurement has " + std::to_string(next.objects.size()) +
          " labels, whose boxes together cover more than the limit of 16 frames and 2^25 pixels. "
          "If its values are soft, give them to a ShapeFilter as floats from 0 to 1");
    }
  }
  std::erase_if(next.objects,
                [](const auto& object) { return object.second.status == TrackStatus::absent; });
  last_ = LabelStep(next); // The copy can throw, so it is made before the state changes.
  return next;
}

void LabelShapeFilter::reset() { last_ = {}; }

} // namespace maskgauge
