// Puts back the lines and cracks that smoothing a posterior erases.
#pragma once

#include <maskgauge/view.hpp>

#include <span>

namespace maskgauge::detail {

/// Finds paths along which the pixels' own `log_odds` contradict the smoothed posterior by more
/// than noise explains, and gives those pixels their own posterior. `lead` is the smoothed one,
/// less a half. Both are whole images of this `width`, row after row. `scratch` has room for two
/// more.
void keep_thin_parts(std::span<const float> log_odds, std::span<float> lead, Index width,
                     float* scratch);

} // namespace maskgauge::detail
