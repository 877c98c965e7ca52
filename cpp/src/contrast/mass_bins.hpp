// The default bins of a grey image: its levels, merged into bins of equal mass.
#pragma once

#include "contrast/grey.hpp"

namespace maskgauge::detail {

/// Appends about sqrt(n) bins, each with the same share of (p_in + p_out) / 2, and their lower
/// edges.
void append_by_mass(std::span<const GreyLevel> levels, Histograms& out);

} // namespace maskgauge::detail
