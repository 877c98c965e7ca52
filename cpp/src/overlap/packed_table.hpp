// The overlap table of masks that are packed, or that are packed for the purpose.
#pragma once

#include <maskgauge/overlap_table.hpp>

namespace maskgauge::detail {

/// The masks are checked and of one shape.
OverlapTable packed_table(const Mask& reference, const Mask& prediction,
                          std::span<const Label> ignore, const std::optional<Mask>& valid);

} // namespace maskgauge::detail
