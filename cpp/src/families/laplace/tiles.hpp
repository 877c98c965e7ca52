// Tiles: squares of the lattice that lie wholly within a region. They keep large regions cheap.
//
// All tiles are alike, so their inside is eliminated once and for all, which is exact. Far from any
// contour the potential is also so smooth that a polynomial gives it along a tile's side to about
// eight digits of its own size, however small that is. Such sides keep half their unknowns, and the
// long cuts through a region, whose cost is cubic in their length, cost an eighth.
#pragma once

#include "families/laplace/tile_model.hpp"

namespace maskgauge::detail::laplace {

struct Tile {
  std::array<Id, tile_nodes> ids;
  SmoothSides smooth = 0;
};

class Tiles {
public:
  void clear() { tiles_.clear(); }
  /// Finds the tiles of the region from `begin` to `end`, and gives their centres and numbers. Sets
  /// `covered` for their cells, and for their nodes that are no unknowns.
  std::span<Node> add(const Network& network, Id begin, Id end, std::uint8_t* covered);
  [[nodiscard]] std::span<const Tile> all() const { return tiles_; }

private:
  void find_smooth_sides(const Network& network);

  std::vector<Tile> tiles_;
  std::vector<Node> centres_;
  std::vector<std::uint8_t> deep_;
};

} // namespace maskgauge::detail::laplace
