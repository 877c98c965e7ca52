// The shape filter, which steadies a segmenter's masks over time.
//
// Without a gain it is the default filter, for real footage. It carries the last shape along the
// optical flow, trusts that prediction where the frames match, and adds the evidence of colour. It
// does so only as far as the masks have been unsteady, so steady ones pass through.
//
// With a gain it is the paper's filter. That keeps an object's position and velocity,
// its log-odds, and a deformation field. Each frame it predicts the shape, registers the
// measurement to it, and takes their mean in log-odds, with the gain as the measurement's weight.
// Gain 1 returns the measurement exactly.
//
// Frames are 2D. Past one reading of the inputs, time and memory follow the box around the shape
// and the measurement, and neither grows with the number of frames. docs/shape-filter.md has the
// equations.
#pragma once

#include <maskgauge/gain_schedule.hpp>
#include <maskgauge/mask.hpp>

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>

namespace maskgauge {
namespace detail {
struct Belief;
class FlowTracker;
class GainTracker;
struct Track;
class Tracker;
} // namespace detail

/// In pixels: x counts columns and y rows.
struct Vector2 {
  double x = 0;
  double y = 0;
};

/// Writes the optical flow from one grey frame to another, as (h, w, 2) with x then y. All three
/// views are dense. The frames are reduced, to about 100,000 pixels.
using FlowFunction =
    std::function<void(const View<const std::uint8_t>& from, const View<const std::uint8_t>& to,
                       const View<float>& flow)>;

struct DefaultFilterOptions {
  /// Called for each frame that comes without a flow of its own.
  FlowFunction estimate_flow{};
  /// The most frames in a row that an object coasts without a measurement.
  Index patience = 30;
};

/// For a filter with a gain.
struct FilterOptions {
  /// How much of the shape's prediction error goes into the deformation field, from 0 to 1.
  double k21 = 0.1;
  /// How far the deformation field moves toward the measured deformation, from 0 to 1.
  double k22 = 0.3;
  /// The most frames in a row that an object coasts without a measurement.
  Index patience = 30;
};

struct FilterInputs {
  /// The frame, grey or with a last axis of channels. Only a fixed gain does without it.
  std::optional<AnyView> image{};
  /// Optical flow from the frame before to this one: (H, W, 2) floats or doubles, x then y.
  /// The default filter needs it, or `estimate_flow`, from the second frame on.
  std::optional<AnyView> flow{};
};

enum class TrackStatus : std::uint8_t {
  absent,    ///< there is no object
  started,   ///< the measurement was taken whole, with nothing to weigh it against
  corrected, ///< prediction and measurement were weighed by the gain
  coasting,  ///< the prediction stands alone
};

/// One object after one frame. Cheap to copy, and later updates leave it as it is.
class FilterStep {
public:
  TrackStatus status = TrackStatus::absent;
  /// The gain for this frame's contrast, or the default filter's where the frames match fully.
  double gain = 1;
  /// Bhattacharyya's beta over the predicted shape, mended if it plainly missed the object, or at
  /// the start over the measured one. NaN without an image or a shape. The default filter
  /// gives it over the colours of recent frames.
  double contrast = std::numeric_limits<double>::quiet_NaN();
  /// The centroid at the start, moved with the object since. The default filter gives the mask's
  /// centroid, and its change since the last frame.
  Vector2 position{};
  Vector2 velocity{};

  /// The frame's shape.
  [[nodiscard]] const Dims& shape() const { return shape_; }
  /// 1 where the probability is above 0.5, and else 0.
  void write_mask(const View<std::uint8_t>& out) const;
  /// Log-odds of 8 or more either way give 0 or 1.
  void write_probability(const View<float>& out) const;
  /// (H, W, 2), x then y, in pixels a frame. Zero away from the object, and from the default
  /// filter.
  void write_deformation(const View<float>& out) const;
  /// This step of the default filter, with the evidence of the step that followed it. To look
  /// several frames ahead, revise from the last one back, each by the revised one after it.
  [[nodiscard]] FilterStep revised(const FilterStep& next) const;

private:
  friend class detail::FlowTracker;
  friend class detail::GainTracker;
  friend class LabelStep;
  friend class LabelShapeFilter;
  Dims shape_;
  std::shared_ptr<const detail::Track> track_;
  std::shared_ptr<const detail::Belief> belief_;
};

/// Filters one object. One thread at a time; a call that throws leaves the state as it was.
class ShapeFilter {
public:
  explicit ShapeFilter(DefaultFilterOptions options = {});
  explicit ShapeFilter(GainSchedule gain, const FilterOptions& options = {});
  ShapeFilter(ShapeFilter&&) noexcept;
  ShapeFilter& operator=(ShapeFilter&&) noexcept;
  ~ShapeFilter();

  /// `measurement` is a binary mask, or floats from 0 to 1: probabilities.
  FilterStep update(const Mask& measurement, const FilterInputs& inputs = {});
  /// A frame without a measurement. Throws if neither an earlier frame nor an image gives its size.
  FilterStep coast(const FilterInputs& inputs = {});
  /// Forgets the object and the frame's size. The default filter finds cuts by itself.
  void reset();

private:
  std::unique_ptr<detail::Tracker> tracker_;
  FilterStep last_;
};

/// Every object after one frame.
class LabelStep {
public:
  /// By label. None is absent.
  std::map<Label, FilterStep> objects;

  [[nodiscard]] const Dims& shape() const { return shape_; }
  /// Where objects overlap, the more probable wins. T is std::uint8_t, std::uint16_t, std::int32_t
  /// or std::int64_t; throws if a label does not fit it.
  template <class T> void write_labels(const View<T>& out) const;
  /// FilterStep::revised, for each object.
  [[nodiscard]] LabelStep revised(const LabelStep& next) const;

private:
  friend class LabelShapeFilter;
  Dims shape_;
};

/// A ShapeFilter for each non-zero value of a label image, which is read once for them all.
/// Throws if the objects' boxes together cover more than 16 frames and 2^25 pixels.
class LabelShapeFilter {
public:
  explicit LabelShapeFilter(DefaultFilterOptions options = {});
  explicit LabelShapeFilter(GainSchedule gain, const FilterOptions& options = {});
  LabelShapeFilter(LabelShapeFilter&&) noexcept;
  LabelShapeFilter& operator=(LabelShapeFilter&&) noexcept;
  ~LabelShapeFilter();

  LabelStep update(const Mask& measurement, const FilterInputs& inputs = {});
  LabelStep coast(const FilterInputs& inputs = {});
  void reset();

private:
  LabelStep advance(const PackedMask* labels, const Dims& shape, const FilterInputs& inputs);

  std::unique_ptr<detail::Tracker> tracker_;
  LabelStep last_;
};

} // namespace maskgauge
