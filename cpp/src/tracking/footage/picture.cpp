#include "tracking/footage/picture.hpp"

#include "tracking/shape_filter/arguments.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

/// Shadows and highlights change brightness more than hue, so hue counts for more.
constexpr float hue_weight = 2.5F;
/// At a cut the frames differ by this many times the usual, and by the least difference below.
/// From one frame to the next, the difference within a shot rarely grows by over a quarter.
constexpr float cut_ratio = 3;
constexpr float least_cut = 12;
/// A repeated frame differs by nothing, and must not make the next one look like a cut.
constexpr float noise_decay = 0.8F;
constexpr std::array<double, 2> byte_range{0, 255};

/// 8-bit images have a scale of their own. For others it is the span of the values seen so far.
std::array<double, 2> range_of(const AnyView& image, std::span<const Layer> channels,
                               const Picture* before) {
  if (image.type == ElementType::of<std::uint8_t>()) {
    return byte_range;
  }
  std::array<double, 2> range = before != nullptr ? before->range : std::array{HUGE_VAL, -HUGE_VAL};
  for (const Layer& channel : channels) {
    for_each_pixel(channel.box(), [&](Index y, Index x) {
      const double value = channel.at(y, x);
      if (!std::isfinite(value)) {
        throw std::invalid_argument("image holds NaN or infinity; replace them");
      }
      range = {std::min(range[0], value), std::max(range[1], value)};
    });
  }
  return range;
}

/// Makes `range` that from 0 to 255.
void stretch(Layer& channel, const std::array<double, 2>& range) {
  const double black = range[0];
  const double scale = range[1] > black ? 255 / (range[1] - black) : 0;
  for (Index y = 0; y < channel.box().end[1]; ++y) {
    float* row = &channel.at(y, 0);
    std::transform(row, row + channel.box().end[2], row,
                   [=](float value) { return static_cast<float>((value - black) * scale); });
  }
}

void read_colours(const AnyView& image, const Picture* before, Picture& out) {
  const Box frame = out.grid.frame;
  const Index count = image.shape.size() == 3 && image.shape[2] >= 3 ? 3 : 1;
  std::vector<Layer> channels = out.grid.reduce(image, count);
  out.range = range_of(image, channels, before);
  if (out.range != byte_range) {
    std::ranges::for_each(channels, [&](Layer& channel) { stretch(channel, out.range); });
  }
  const auto bin = [](float value) { return static_cast<int>(value) >> 4; };

  std::ranges::generate(out.colours, [&] { return Layer(frame, no_colour); });
  out.bins.resize(static_cast<std::size_t>(frame.volume()));
  out.grey.resize(out.bins.size());
  const Index width = frame.end[2];
  for (Index y = 0; y < frame.end[1]; ++y) {
    const float* reds = &channels.front().at(y, 0);
    const float* greens = &channels[channels.size() / 2].at(y, 0);
    const float* blues = &channels.back().at(y, 0);
    // With one output each, the loops turn into vector code.
    const auto write = [=]<class T>(T* row, auto mix) {
      for (Index x = 0; x < width; ++x) {
        row[x] = static_cast<T>(mix(reds[x], greens[x], blues[x]));
      }
    };
    const auto brightness = [](float r, float g, float b) { return (2 * g + (r + b)) / 4; };
    write(&out.colours[0].at(y, 0), brightness);
    write(&out.colours[1].at(y, 0),
          [](float r, float, float b) { return (r - b) * (hue_weight / 2); });
    write(&out.colours[2].at(y, 0),
          [](float r, float g, float b) { return (2 * g - (r + b)) * (hue_weight / 4); });
    write(out.bins.data() + y * width,
          [&](float r, float g, float b) { return bin(r) << 8 | bin(g) << 4 | bin(b); });
    write(out.grey.data() + y * width, brightness);
  }
}

/// The mean distance between the colours that the flow pairs, over one square in 16.
float difference(const Picture& picture) {
  double sum = 0;
  Index count = 0;
  for (Index y = 0; y < picture.grid.frame.end[1]; y += 4) {
    for (Index x = 0; x < picture.grid.frame.end[2]; x += 4) {
      if (picture.colours_before[0].at(y, x) != no_colour) {
        float squares = 0;
        for (std::size_t channel = 0; channel < 3; ++channel) {
          const float step =
              picture.colours[channel].at(y, x) - picture.colours_before[channel].at(y, x);
          squares += step * step;
        }
        sum += std::sqrt(squares);
        ++count;
      }
    }
  }
  return count > 0 ? static_cast<float>(sum / static_cast<double>(count)) : 0;
}

} // namespace

Dims Footage::begin_frame(const Dims& known, const Mask* measurement, const FilterInputs& inputs) {
  const Dims shape = checked_frame_shape(known, measurement, inputs, false);
  if (known.size() == 0) {
    last_.reset();
  }
  current_ = last_;
  if (!inputs.image) {
    if (measurement != nullptr) {
      throw std::invalid_argument("image is missing: masks are followed by the motion and the "
                                  "colours of their frames. Give each mask's frame as the image");
    }
    return shape;
  }
  const auto picture = std::make_shared<Picture>();
  picture->grid = CoarseGrid(shape);
  read_colours(*inputs.image, last_.get(), *picture);
  if (last_ && !picture->grid.frame.empty()) {
    picture->flow = flow_back(*picture, inputs);
    picture->colours_before = pull(last_->colours, picture->flow, picture->grid.frame);
    picture->noise = difference(*picture);
    const float usual = last_->usual_noise;
    if (picture->noise <= std::max(least_cut, cut_ratio * usual)) {
      picture->before = last_;
      picture->motions = MotionBins(picture->flow);
      picture->usual_noise = std::max({picture->noise, noise_decay * usual, 1.F});
    } else {
      // Cut upon cut is rather footage that is very noisy.
      picture->usual_noise = std::max(picture->usual_noise, 2 * usual);
    }
  }
  current_ = picture;
  return shape;
}

Flow Footage::flow_back(const Picture& picture, const FilterInputs& inputs) const {
  const CoarseGrid& grid = picture.grid;
  if (inputs.flow) {
    return Flow(*inputs.flow, grid).inverted(grid.frame);
  }
  if (!estimate_flow_) {
    throw std::invalid_argument("flow is missing: give the optical flow from the frame before "
                                "with each frame, or set estimate_flow");
  }
  const Dims shape{grid.frame.end[1], grid.frame.end[2]};
  std::vector<float> vectors(2 * picture.grey.size());
  const View<float> flow(vectors.data(), {shape[0], shape[1], 2});
  estimate_flow_({picture.grey.data(), shape}, {last_->grey.data(), shape}, flow);
  CoarseGrid same = grid;
  same.factor = 1;
  same.pixels = grid.frame;
  return {flow, same};
}

} // namespace maskgauge::detail
