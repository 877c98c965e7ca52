// The checks on one frame's arguments.
#pragma once

#include <maskgauge/shape_filter.hpp>

namespace maskgauge::detail {

/// The shape that they agree on, or else throws. `known` is that of the frames before, if any.
Dims checked_frame_shape(const Dims& known, const Mask* measurement, const FilterInputs& inputs,
                         bool needs_image);

} // namespace maskgauge::detail
