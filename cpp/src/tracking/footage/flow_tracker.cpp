#include "tracking/footage/flow_tracker.hpp"

#include "tracking/shape_filter/arguments.hpp"
#include "tracking/shape_filter/registration.hpp"

namespace maskgauge {
namespace detail {
namespace {

/// An object that vanishes before it was seen this often may itself have been the error.
constexpr Index least_seen = 3;

} // namespace

FlowTracker::FlowTracker(DefaultFilterOptions options)
    : footage_(std::move(options.estimate_flow)), patience_(options.patience) {
  check_patience(patience_);
}

Dims FlowTracker::begin_frame(const Dims& known, const Mask* measurement,
                              const FilterInputs& inputs) {
  shape_ = footage_.begin_frame(known, measurement, inputs);
  grid_ = Grid(shape_, {});
  return shape_;
}

std::optional<Belief> FlowTracker::next_belief(const Belief* before, bool observed) const {
  const std::shared_ptr<const Picture>& picture = footage_.picture();
  Layer measured = observed ? votes_of(seen_, grid_) : Layer();
  if (!measured.box().empty()) {
    return before != nullptr ? corrected(*before, picture, std::move(measured))
                             : started(picture, std::move(measured));
  }
  if (before == nullptr || before->missed >= patience_) {
    return std::nullopt;
  }
  if (observed) {
    if (before->seen < least_seen || before->missed >= most_empty_frames) {
      return std::nullopt;
    }
    return corrected(*before, picture, std::move(measured));
  }
  if (picture != before->picture) {
    return coasted(*before, picture);
  }
  Belief held = *before; // Without an image there is no motion to follow.
  ++held.missed;
  return held;
}

FilterStep FlowTracker::advance(const FilterStep& last, bool observed,
                                const FilterInputs& /*inputs*/) {
  const Belief* before = last.belief_.get();
  const std::shared_ptr<const Picture>& picture = footage_.picture();
  if (before != nullptr && picture != before->picture && !picture->follows(before->picture)) {
    before = nullptr;
  }
  FilterStep step;
  step.shape_ = shape_;
  std::optional<Belief> belief = next_belief(before, observed);
  if (!belief) {
    return step;
  }
  const std::shared_ptr<Track> track = pool_.take();
  belief->draw(track->shape);
  const bool empty = track->shape.mask.box().empty();
  if (empty && belief->missed > 0) {
    return step;
  }
  step.status = before == nullptr    ? TrackStatus::started
                : belief->missed > 0 ? TrackStatus::coasting
                                     : TrackStatus::corrected;
  step.gain = belief->gain();
  step.contrast = belief->colours.beta();
  step.position = empty ? last.position : centroid(track->shape.mask);
  step.velocity = before == nullptr ? Vector2{} : step.position - last.position;
  step.track_ = track;
  step.belief_ = std::make_shared<const Belief>(std::move(*belief));
  return step;
}

} // namespace detail

FilterStep FilterStep::revised(const FilterStep& next) const {
  if (track_ && !belief_) {
    throw std::invalid_argument("only the default filter's steps can be revised; give no gain");
  }
  if (!belief_ || !next.belief_ || next.status == TrackStatus::started ||
      next.belief_->picture == belief_->picture) {
    return *this;
  }
  if (!next.belief_->picture->follows(belief_->picture)) {
    throw std::invalid_argument("a step can be revised only by the one that came next after it");
  }
  if (belief_->strength == 0) {
    return *this;
  }
  FilterStep step = *this;
  step.belief_ = std::make_shared<const detail::Belief>(detail::revised(*belief_, *next.belief_));
  const auto track = std::make_shared<detail::Track>();
  step.belief_->draw(track->shape);
  step.track_ = track;
  return step;
}

} // namespace maskgauge
