// The largest mask that any file may hold. A few bytes can claim any size, so every reader checks
// the claim before it allocates.
#pragma once

#include <maskgauge/view.hpp>

#include <span>

namespace maskgauge {

inline constexpr Index most_file_pixels = Index{1} << 30;
inline constexpr Index longest_file_side = Index{1} << 20;

/// Throws std::invalid_argument past a limit. `shape` ends with the height and the width.
void check_file_shape(std::span<const Index> shape);

} // namespace maskgauge
