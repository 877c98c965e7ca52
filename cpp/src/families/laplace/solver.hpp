// A direct, multifrontal solve of a network (Duff and Reid, 1983), for u and 1 - u at once.
#pragma once

#include "families/laplace/dissection.hpp"
#include "families/laplace/kernels/laplace.hpp"
#include "families/laplace/tiles.hpp"

namespace maskgauge::detail::laplace {

class Solver {
public:
  /// On entry `shares` holds each pixel's conductance to u = 1 and to u = 0, and zeros before the
  /// first pixel; links to anything but a pixel count for nothing. On return it holds the solution,
  /// in which each share is accurate relative to itself until it nears the smallest double.
  void solve(const Network& network, Shares* shares);

private:
  void plan();
  void reserve_fronts();
  Conductances eliminate(const Front& front, double* memory);
  void join_pivots(const Front& front, const Conductances& matrix);
  void add_tile(const Tile& tile, const Conductances& matrix);
  void substitute(const Front& front);
  void substitute_tree(const Front& front);
  [[nodiscard]] bool is_redone(const Front& parent, std::uint32_t child) const;
  void forget_rows(const Front& front);
  void fill_cells();

  const Network* network_ = nullptr;
  Shares* shares_ = nullptr;

  Tiles tiles_;
  TileModel tile_model_;
  Dissection dissection_;
  std::vector<std::uint32_t> roots_;
  std::vector<std::uint8_t> covered_;
  DenseBuffer<Node> nodes_;
  DenseBuffer<Id> cells_;
  std::size_t cell_count_ = 0;
  /// For a cell outside the tiles, the inverse of its total conductance; else 0.
  DenseBuffer<double> resistances_;
  /// A node's row in the latest front that had it. Until then 0, a row that no column uses.
  std::vector<std::uint32_t> rows_;

  std::vector<Index> stack_sizes_;
  /// For each front, how many weights it has together with all below it.
  std::vector<Index> tree_weights_;
  Index most_redone_ = 0;
  DenseBuffer<double> stack_;
  DenseBuffer<double> weights_;
  double* weights_end_ = nullptr;
  DenseBuffer<Shares> known_;
};

} // namespace maskgauge::detail::laplace
