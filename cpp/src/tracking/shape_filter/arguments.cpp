#include "tracking/shape_filter/arguments.hpp"

#include "base/grid.hpp"
#include "contrast/contrast.hpp"

namespace maskgauge::detail {
namespace {

void check_flow(const AnyView& flow, const Dims& shape) {
  check_view(flow, "flow");
  const Dims expected{shape[0], shape[1], 2};
  if (flow.shape != expected) {
    throw std::invalid_argument("flow has shape " + text(flow.shape) + "; give " + text(expected) +
                                ", with x then y along the last axis");
  }
  if (flow.type != ElementType::of<float>() && flow.type != ElementType::of<double>()) {
    throw std::invalid_argument("flow must hold 32-bit or 64-bit floats; convert it");
  }
}

} // namespace

Dims checked_frame_shape(const Dims& known, const Mask* measurement, const FilterInputs& inputs,
                         bool needs_image) {
  Dims shape = known;
  if (measurement != nullptr) {
    shape = measurement->shape();
    if (shape.size() != 2) {
      throw std::invalid_argument("measurement has shape " + text(shape) +
                                  "; give one frame, of shape (H, W)");
    }
    if (measurement->view() != nullptr) {
      check_view(*measurement->view(), "measurement");
    }
    if (known.size() != 0 && shape != known) {
      throw std::invalid_argument("measurement has shape " + text(shape) +
                                  " but the frames before it had " + text(known) +
                                  "; reset the filter between videos");
    }
    if (!inputs.image && needs_image) {
      throw std::invalid_argument("image is missing: a schedule takes its gain from each frame's "
                                  "contrast. Give the image, or use a fixed gain");
    }
  } else if (known.size() == 0) {
    if (!inputs.image || inputs.image->shape.size() < 2) {
      throw std::invalid_argument("the first frame has no measurement, so its size is unknown; "
                                  "give its image, or an empty mask");
    }
    shape = {inputs.image->shape[0], inputs.image->shape[1]};
  }
  if (inputs.image) {
    check_image(*inputs.image, shape);
  }
  if (inputs.flow) {
    check_flow(*inputs.flow, shape);
  }
  return shape;
}

void check_patience(Index patience) {
  if (patience < 0) {
    throw std::invalid_argument("patience must be 0 frames or more, got " +
                                std::to_string(patience));
  }
}

void check_room(Index floats, std::size_t labels, const Dims& shape) {
  if (floats > (Index{1} << 25) + 16 * shape[0] * shape[1]) {
    throw std::invalid_argument(
        "measurement has " + std::to_string(labels) +
        " labels, whose boxes together cover more than the limit of 16 frames and 2^25 pixels. "
        "If its values are soft, give them to a ShapeFilter as floats from 0 to 1");
  }
}

} // namespace maskgauge::detail
