// What a reader of files needs of a PackedMask, beyond what scoring does.
#pragma once

#include <maskgauge/packed_mask.hpp>

namespace maskgauge {

/// `mask` without the pixels where `other`, of the same shape, holds `value`.
PackedMask erased(const PackedMask& mask, const PackedMask& other, Label value);

/// About how much memory the mask holds.
std::size_t stored_bytes(const PackedMask& mask);

} // namespace maskgauge
