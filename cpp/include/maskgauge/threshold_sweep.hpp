// The overlap of a soft prediction at many thresholds, from one histogram of its levels.
#pragma once

#include <maskgauge/gauge.hpp>

namespace maskgauge {

/// For each of `thresholds`, what `gauge` measures of the pixels that are at least that level.
/// The gauge must score one binary object, by overlap alone. The levels may have any range, and NaN
/// is below every threshold.
std::vector<Measurement> measure_thresholds(const Gauge& gauge, const Mask& reference,
                                            const AnyView& levels,
                                            std::span<const double> thresholds,
                                            const std::optional<Mask>& valid = {});

} // namespace maskgauge
