// The half of the pixels that the solver keeps as unknowns.
//
// Colour the pixels as a chessboard. A black one, a cell, has only white neighbours, so it is their
// weighted mean and drops out at once. The white ones, the nodes, form a square lattice turned by
// 45 degrees, in which each cell joins its four corners. A line of that lattice cuts a region with
// fewer pixels than a row or a column does, which saves two thirds of the arithmetic.
#pragma once

#include "families/laplace/network.hpp"

namespace maskgauge::detail::laplace {

/// The first coordinate grows to the south-east, and the second to the north-east.
using LatticePoint = std::array<std::int32_t, 2>;

struct alignas(16) Node {
  LatticePoint at;
  Id id;
};

inline bool is_cell(const Place& place) { return ((place.x ^ place.y) & 1) != 0; }

inline LatticePoint lattice_point(const Place& place) {
  return {(place.x + place.y) >> 1, (place.x - place.y) >> 1};
}

/// The side of a tile, in cells: see tiles.hpp. Its corners lie at multiples of this.
inline constexpr std::int32_t tile_side = 16;

} // namespace maskgauge::detail::laplace
