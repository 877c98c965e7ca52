#include "tracking/shape_filter/observation.hpp"

#include <maskgauge/errors.hpp>

#include "base/element.hpp"
#include "base/kernels/dispatch.hpp"
#include "tracking/shape_filter/kernels/log_odds.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace maskgauge::detail {
namespace {

float narrowed(float value) { return value; }

/// Rounding must not take a pixel out of the mask, nor make probabilities look like a hard mask.
float narrowed(double value) {
  constexpr float above_zero = std::numeric_limits<float>::min();
  constexpr float below_one = 1 - std::numeric_limits<float>::epsilon() / 2;
  const auto narrow = static_cast<float>(std::clamp(value, -2.0, 2.0));
  const float least = value > 0.5 ? above_half : value > 0 ? above_zero : narrow;
  return std::max(value < 1 ? std::min(narrow, below_one) : narrow, least);
}

float narrowed(std::uint16_t half) {
  static const std::vector<float> table = [] {
    std::vector<float> values(std::size_t{1} << 16);
    for (Word bits = 0; bits < values.size(); ++bits) {
      values[bits] = static_cast<float>(to_number(bits, {NumberKind::floating, 2}));
    }
    return values;
  }();
  return table[half];
}

template <class T> void read_row(const std::byte* row, Index stride, Index count, float* out) {
  if (std::is_same_v<T, float> && stride == sizeof(float) && count > 0) {
    std::memcpy(out, row, static_cast<std::size_t>(count) * sizeof(float));
    return;
  }
  for (Index x = 0; x < count; ++x) {
    T value;
    std::memcpy(&value, row + x * stride, sizeof value);
    out[x] = narrowed(value);
  }
}

} // namespace

void Observation::read(const Mask& measurement, const Grid& grid) {
  const AnyView* view = measurement.view();
  soft_ =
      view != nullptr && view->type.kind == NumberKind::floating && read_probabilities(*view, grid);
  if (soft_) {
    return;
  }
  try {
    reader_.read_binary(measurement, "measurement", grid, shape_.mask);
  } catch (const InputError& error) {
    // The reader's own remedies are those for scoring.
    throw InputError(error.kind(), error.cause(),
                     {"give probabilities as floats from 0 to 1",
                      "give labels to a LabelShapeFilter or a LabelMonitor"});
  }
}

void Observation::read(const PackedMask& labels, Label label, const Grid& grid) {
  soft_ = false;
  reader_.read_equal(labels, {&label, 1}, grid, shape_.mask);
}

/// False for floats that hold a hard mask.
bool Observation::read_probabilities(const AnyView& view, const Grid& grid) {
  const auto& kernel = kernels<LogOddsKernels>();
  const Index width = grid.size[2];
  const auto convert = view.type.bytes == 2   ? read_row<std::uint16_t>
                       : view.type.bytes == 4 ? read_row<float>
                                              : read_row<double>;
  float* dense = dense_.reserve(grid.frame().volume());
  bool soft = false;
  std::optional<Index> invalid_row;
  Box possible;
  for (Index y = 0; y < grid.size[1]; ++y) {
    convert(view.data + y * view.byte_strides[0], view.byte_strides[1], width, dense + y * width);
    const RowSurvey row = kernel.survey(dense + y * width, width);
    soft = soft || row.soft;
    invalid_row = row.invalid && !invalid_row ? y : invalid_row;
    possible = possible | Box{{0, y, row.begin}, {1, y + 1, row.end}};
  }
  if (!soft) {
    return false;
  }
  if (invalid_row) {
    const float* row = dense + *invalid_row * width;
    const float* bad = std::find_if(row, row + width, [](float p) { return !(p >= 0 && p <= 1); });
    throw InputError(
        InputError::Kind::encoding,
        "measurement holds " + std::string(std::isnan(*bad) ? "NaN" : "a value out of range") +
            " at " + text(Dims{*invalid_row, bad - row}) + ", but probabilities lie from 0 to 1",
        {"rescale or clip it", "for logits apply a sigmoid"});
  }
  const Box box = (possible.empty() ? Box{{}, {1, 1, 1}} : possible.grown(1)) & grid.frame();
  shape_.log_odds.allocate(box, grid.frame());
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    kernel.to_log_odds(dense + y * width + box.begin[2], box.length(2),
                       shape_.log_odds.window().at(y, box.begin[2]));
  }
  shape_.log_odds.threshold(shape_.mask);
  return true;
}

/// A hard mask's log-odds are its signed distance, negated and clipped. Without that slope the gain
/// could only pick the prediction or the measurement, pixel by pixel.
void Observation::soften(const Grid& grid) {
  if (soft_) {
    return;
  }
  const Box box = shape_.mask.box().grown(static_cast<Index>(certain) + 1) & grid.frame();
  shape_.log_odds.allocate(box, grid.frame());
  if (box.empty()) {
    return;
  }
  kernels<LogOddsKernels>().soften(shape_.mask.bits(), shape_.log_odds.window(),
                                   distances_.reserve((box.length(1) + 5) * soften_stride(box)));
}

} // namespace maskgauge::detail
