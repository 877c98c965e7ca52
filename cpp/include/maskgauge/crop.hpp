// Cutting a box out of a packed mask, with no dense image in between.
#pragma once

#include <maskgauge/packed_mask.hpp>

#include <optional>

namespace maskgauge {

/// The pixels from `begin` up to `end` along each axis.
struct Bounds {
  Dims begin;
  Dims end;
};

/// The smallest box around the non-zero pixels, if there are any.
std::optional<Bounds> bounds_of(const PackedMask& mask);
/// Throws unless the box has pixels, and lies within the mask.
PackedMask crop(const PackedMask& mask, const Bounds& bounds);

} // namespace maskgauge
