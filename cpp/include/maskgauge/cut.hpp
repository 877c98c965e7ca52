// From levels to a mask, in one pass.
#pragma once

#include <maskgauge/packed_mask.hpp>

namespace maskgauge {

/// The pixels whose level is `least` or more, as the object `value`, which is not 0. `levels` is an
/// image with contiguous rows.
PackedMask cut_at(const View<const std::uint8_t>& levels, std::uint8_t least, Label value);
PackedMask cut_at(const View<const std::uint16_t>& levels, std::uint16_t least, Label value);

} // namespace maskgauge
