// The most that is solved at once. docs/laplace.md states the same limit for users.
#pragma once

#include "families/laplace/regions.hpp"

namespace maskgauge::detail::laplace {

/// A pixel takes about 120 bytes inside a tile, and up to 220 elsewhere. With the others counted
/// twice, so many take 5 GB at most.
inline constexpr Index most_solved_pixels = 40'000'000;

/// Whether so many pixels can be past the limit.
constexpr bool may_be_too_large(Index pixels) { return 2 * pixels > most_solved_pixels; }

/// Throws InputError if `chosen`, a stretch of the matched regions, is too large to solve together.
/// `what` names them for the message.
void check_size(const Regions& regions, std::span<const Region> chosen, const char* what);

} // namespace maskgauge::detail::laplace
