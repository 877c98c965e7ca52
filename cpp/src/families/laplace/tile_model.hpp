// How any tile behaves, seen from the ring of nodes around it. It depends on the spacing alone.
#pragma once

#include "families/laplace/lattice.hpp"

#include <span>

namespace maskgauge::detail::laplace {

/// A tile's nodes are numbered around the ring, side after side from the corner (0, 0) by way of
/// (tile_side, 0), and then through the inside.
inline constexpr std::size_t side_nodes = tile_side;
inline constexpr std::size_t ring_nodes = 4 * side_nodes;
inline constexpr std::size_t inside_nodes = (side_nodes - 1) * (side_nodes - 1);
inline constexpr std::size_t tile_nodes = ring_nodes + inside_nodes;

constexpr std::size_t tile_node(std::size_t i, std::size_t j) {
  if (j == 0 || i == side_nodes) {
    return i + j;
  }
  if (j == side_nodes || i == 0) {
    return ring_nodes - i - j;
  }
  return ring_nodes + (i - 1) * (side_nodes - 1) + j - 1;
}

/// A bit for each side of the ring on which the potential is a polynomial through a few nodes.
using SmoothSides = std::uint8_t;

class TileModel {
public:
  /// The ring's unknowns, and the conductance of each pair: (1, 0), (2, 0), (2, 1) and so on.
  struct Coupling {
    std::vector<std::uint8_t> unknowns;
    std::vector<double> conductances;
  };

  /// Does nothing if the model is already for this spacing.
  void prepare(const PerFace<double>& conductance);
  const Coupling& coupling(SmoothSides smooth);
  static bool is_unknown(std::size_t node, SmoothSides smooth);
  /// Gives the other nodes their values, from those of the unknowns.
  void fill(std::span<const Id, tile_nodes> ids, SmoothSides smooth, Shares* shares) const;

private:
  PerFace<double> conductance_{};
  std::vector<double> ring_matrix_; ///< conductances, with minus each row's sum on the diagonal
  std::vector<double> influence_;   ///< for each node of the ring, its weight in each inside one
  std::array<Coupling, 16> couplings_;
};

} // namespace maskgauge::detail::laplace
