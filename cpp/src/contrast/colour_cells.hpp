// Where the cells of chroma lie. Any cells give a valid histogram, so a few hundred pixels of each
// side are enough to place them.
//
// The coefficient depends on a colour only through the ratio of the two densities there, so chroma
// with a like ratio may share a cell. The ratio is that of a Gaussian fitted to each side. What
// Gaussians miss, a grid catches, which grows finer as the pixels allow.
#pragma once

#include "contrast/kernels/colour.hpp"

#include <array>
#include <vector>

namespace maskgauge::detail {

/// Some colours of the inside, and of the outside.
using ColourSamples = std::array<std::vector<Colour>, 2>;

/// Units that bring most of the colours near 0 and 1, and in which floats hold them.
ColourUnits choose_units(const ColourSamples& samples, int channels, bool are_doubles);

/// `sizes` are the pixels of the whole sides. The samples are used up.
ColourCells place_cells(ColourSamples& samples, int channels, const ColourUnits& units,
                        const std::array<double, 2>& sizes, bool are_bytes);

} // namespace maskgauge::detail
