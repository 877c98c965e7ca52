// A frame of footage, as the default filter and the monitor see it.
#pragma once

#include "tracking/footage/motion_bins.hpp"

#include <maskgauge/shape_filter.hpp>

#include <array>
#include <memory>

namespace maskgauge::detail {

/// Sixteen levels of each of three channels.
inline constexpr std::size_t colour_bins = 4096;
/// Far from every colour. It stands for what lies outside the frame.
inline constexpr float no_colour = 1e4F;

/// Brightness from 0 to 255, and two differences of colour. RGB and BGR give the same distances.
using Colours = std::array<Layer, 3>;

inline Colours pull(const Colours& colours, const Flow& flow, const Box& box) {
  return flow.pull(box, colours[0], colours[1], colours[2]);
}

/// All on the coarse grid. Never written to once it is made.
struct Picture {
  [[nodiscard]] std::size_t bin(Index y, Index x) const {
    return bins[static_cast<std::size_t>(y * grid.frame.end[2] + x)];
  }
  /// Whether `other` is the frame before, in the same shot.
  [[nodiscard]] bool follows(const std::shared_ptr<const Picture>& other) const {
    return before.lock() == other;
  }

  CoarseGrid grid;
  Colours colours;
  std::vector<std::uint16_t> bins;
  std::vector<std::uint8_t> grey;
  /// The values that stand for black and white.
  std::array<double, 2> range{};
  /// Empty on a first frame and after a cut.
  std::weak_ptr<const Picture> before;
  /// To the frame before.
  Flow flow;
  /// Empty where `before` is.
  MotionBins motions;
  /// The colours of the frame before, pulled along that flow.
  Colours colours_before;
  /// How much the colours differ from those, on average.
  float noise = 0;
  /// The same of late. A shot starts with a high guess, since nothing is known of it.
  float usual_noise = 16;
};

/// The frames of a stream. A frame that is begun counts only once it is ended.
class Footage {
public:
  explicit Footage(FlowFunction estimate_flow) : estimate_flow_(std::move(estimate_flow)) {}

  /// Checks a frame's arguments, reads its image if it has one, and gives its shape. An empty
  /// `known` shape starts a new stream.
  Dims begin_frame(const Dims& known, const Mask* measurement, const FilterInputs& inputs);
  void end_frame() noexcept { last_ = current_; }
  /// That of the frame before, if this one has no image.
  [[nodiscard]] const std::shared_ptr<const Picture>& picture() const { return current_; }

private:
  [[nodiscard]] Flow flow_back(const Picture& picture, const FilterInputs& inputs) const;

  FlowFunction estimate_flow_;
  std::shared_ptr<const Picture> last_;
  std::shared_ptr<const Picture> current_;
};

} // namespace maskgauge::detail
