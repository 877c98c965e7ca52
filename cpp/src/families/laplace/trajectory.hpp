// Trajectories as polylines, by Pollock's method (1988).
//
// Within a pixel, each component of the flow is linear between the fluxes on its two faces. That
// flow has no sources, so its lines never meet, and nor do their chords across the pixel.
#pragma once

#include "families/laplace/network.hpp"

#include <maskgauge/laplace.hpp>

namespace maskgauge::detail::laplace {

/// The trajectory that ends in the middle of a face on a contour, listed from u = 0 to u = 1.
Trajectory trajectory_at(const Network& network, const Flow* flows, Id pixel, std::size_t face);

} // namespace maskgauge::detail::laplace
