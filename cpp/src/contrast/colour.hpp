// The default bins of a colour image.
//
// A hundred pixels cannot fill a grid of colours. But the coefficient depends on a colour only
// through the ratio of the two densities there, so colours with a like ratio may share a bin. The
// ratio is taken from a Gaussian fitted to each side; what that misses, a grid catches, which grows
// finer as the pixels allow.
#pragma once

#include "contrast/tallies.hpp"

namespace maskgauge::detail {

void count_colours(Sides& sides, const ContrastOptions& options, Tallies& tallies, Histograms& out);

} // namespace maskgauge::detail
