// Connected components, in one to three dimensions.
#pragma once

#include <maskgauge/mask.hpp>

#include <span>

namespace maskgauge {

/// Pixels that touch at a corner are neighbours: 8 in an image, and 26 in a volume.
inline constexpr int full_connectivity = 3;

/// The label that connected_components gives to the values that it is told to set aside.
inline constexpr Label set_aside = -1;

/// Numbers the connected sets of pixels that hold one non-zero value, from 1, in the row-major
/// order of their first pixels. Neighbours differ along at most `connectivity` axes. `name` is
/// the mask's, for messages.
///
/// Runs are joined by union-find, so time and memory follow the runs within each value's bounds.
PackedMask connected_components(const Mask& mask, int connectivity = full_connectivity,
                                std::span<const Label> aside = {}, std::string_view name = "mask");

} // namespace maskgauge
