// Grey levels as video stores them.
#pragma once

#include <maskgauge/view.hpp>

namespace maskgauge {

/// Stretches luma in limited range (ITU-R BT.601: 16 is black and 235 white) to all 256 levels,
/// rounding to the nearest and clipping. Both views are images of one shape with contiguous rows.
void to_full_range(const View<const std::uint8_t>& luma, const View<std::uint8_t>& out);
/// The same for 9 to 16 `bits`, where black and white are scaled by 2 for each bit past 8.
void to_full_range(const View<const std::uint16_t>& luma, int bits, const View<std::uint16_t>& out);

} // namespace maskgauge
