// The default bins of a grey image: its levels, merged into bins of equal mass.
#pragma once

#include "contrast/level_list.hpp"

#include <maskgauge/contrast.hpp>

namespace maskgauge::detail {

/// Appends the counts of about sqrt(n) bins, each with the same share of (p_in + p_out) / 2.
/// `starts` becomes the first level of each bin, and then the end.
void append_by_mass(const LevelList& levels, std::vector<Index>& starts, Histograms& out);

} // namespace maskgauge::detail
