// The checks on one frame's arguments.
#pragma once

#include <maskgauge/shape_filter.hpp>

namespace maskgauge::detail {

/// The shape that they agree on, or else throws. `known` is that of the frames before, if any.
Dims checked_frame_shape(const Dims& known, const Mask* measurement, const FilterInputs& inputs,
                         bool needs_image);

void check_patience(Index patience);

/// Each label holds some planes of floats. A grey image taken for labels would exhaust the memory,
/// so this throws once the `labels` of a frame hold too many `floats` in one plane each.
void check_room(Index floats, std::size_t labels, const Dims& shape);

} // namespace maskgauge::detail
