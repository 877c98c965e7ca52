#include "families/laplace/solver.hpp"

#include "base/kernels/dispatch.hpp"

namespace maskgauge::detail::laplace {
namespace {

// Measured: tiny regions cost least when they share a front, up to this size in all.
constexpr Id most_pixels_merged = 24;
// The weights are most of a huge region's memory. So there, those of the lower fronts are dropped,
// and made again when they are needed, for about this many subtrees in turn.
constexpr Index most_weights_kept = Index{1} << 23;
constexpr Index redone_trees = 16;

double resistance(const Network& network, Id cell, const Shares& to_contours) {
  double total = to_contours.u + to_contours.rest;
  for (std::size_t face = 0; face < face_count; ++face) {
    static constexpr std::array<double, first_pixel + 1> is_pixel{0, 0, 0, 1}; // Spares a branch.
    total += network.conductance[face] * is_pixel[std::min(network.links[cell][face], first_pixel)];
  }
  return 1 / total;
}

/// Adds to a front the conductances that its child has left.
void add_child(std::span<const Member> members, Index pivots, const Conductances& child,
               const Conductances& parent) {
  const Member* member = members.data();
  for (Index column = pivots; column < child.nodes; ++column) {
    const double* source = child.column(column);
    double* target = parent.column(member[column].parent_row);
    for (Index row = column + 1; row < child.nodes; ++row) {
      target[member[row].parent_row] += source[row];
    }
    target[parent.nodes] += source[child.nodes];
    target[parent.nodes + 1] += source[child.nodes + 1];
  }
}

} // namespace

void Solver::solve(const Network& network, Shares* shares) {
  network_ = &network;
  shares_ = shares;
  plan();
  reserve_fronts();
  rows_.assign(network.end(), 0);
  const std::span<const Front> fronts = dissection_.fronts();
  for (const std::uint32_t root : roots_) {
    eliminate(fronts[root], stack_.data());
  }
  std::for_each(roots_.rbegin(), roots_.rend(),
                [&](std::uint32_t root) { substitute_tree(fronts[root]); });
  for (const Tile& tile : tiles_.all()) {
    tile_model_.fill(tile.ids, tile.smooth, shares);
  }
  fill_cells();
}

void Solver::plan() {
  const Network& network = *network_;
  tiles_.clear();
  dissection_.clear();
  roots_.clear();
  covered_.assign(network.end(), 0);
  Node* const nodes = nodes_.reserve(network.end());
  Id* const cells = cells_.reserve(network.end());
  Id* cell = cells;

  Id begin = first_pixel;
  const std::vector<Id>& ends = network.region_ends;
  for (std::size_t region = 0; region < ends.size(); ++region) {
    while (region + 1 < ends.size() && ends[region + 1] - begin <= most_pixels_merged) {
      ++region;
    }
    const Id end = ends[region];
    const std::span<Node> centres = tiles_.add(network, begin, end, covered_.data());
    Node* node = nodes;
    for (; begin < end; ++begin) {
      const Place place = network.places[begin];
      const int black = is_cell(place) ? 1 : 0;
      *cell = begin;
      *node = {lattice_point(place), begin};
      cell += black;
      node += 1 - (black | covered_[begin]);
    }
    if (node != nodes) {
      roots_.push_back(dissection_.add({nodes, node}, centres));
    }
  }
  cell_count_ = static_cast<std::size_t>(cell - cells);

  double* const resistances = resistances_.reserve(network.end());
  std::fill_n(resistances, first_pixel, 0.0);
  for (const Id id : std::span(cells, cell)) {
    resistances[id] = covered_[id] != 0 ? 0 : resistance(network, id, shares_[id]);
  }
  if (!tiles_.all().empty()) {
    tile_model_.prepare(network.conductance);
  }
}

void Solver::reserve_fronts() {
  Index weights = 0;
  Index stack = 0;
  Index rows = 0;
  stack_sizes_.clear();
  tree_weights_.clear();
  for (const Front& front : dissection_.fronts()) {
    Index children = 0;
    Index below = 0;
    for (const std::uint32_t child : front.children) {
      children = std::max(children, child == none ? 0 : stack_sizes_[child]);
      below += child == none ? 0 : tree_weights_[child];
    }
    const Conductances matrix{nullptr, front.members};
    stack_sizes_.push_back(matrix.size() + children);
    stack = std::max(stack, stack_sizes_.back());
    weights += matrix.weights(front.pivots);
    tree_weights_.push_back(matrix.weights(front.pivots) + below);
    rows = std::max(rows, matrix.rows());
  }
  most_redone_ = weights > most_weights_kept ? weights / redone_trees : 0;
  if (most_redone_ > 0) {
    for (const Front& front : dissection_.fronts()) {
      for (const std::uint32_t child : front.children) {
        weights -= child != none && is_redone(front, child) ? tree_weights_[child] : 0;
      }
    }
    weights += most_redone_;
    dissection_.free_scratch();
    nodes_ = {};
  }
  stack_.reserve(stack + Conductances::row_block);
  weights_end_ = weights_.reserve(weights + Conductances::row_block);
  known_.reserve(rows);
}

bool Solver::is_redone(const Front& parent, std::uint32_t child) const {
  const auto place = static_cast<std::size_t>(&parent - dissection_.fronts().data());
  return most_redone_ > 0 && tree_weights_[child] <= most_redone_ &&
         tree_weights_[place] > most_redone_;
}

Conductances Solver::eliminate(const Front& front, double* memory) {
  const Conductances matrix{memory, front.members};
  std::fill_n(memory, matrix.size(), 0.0);
  const std::span<const Member> members = dissection_.members(front);
  for (std::uint32_t row = 0; row < front.members; ++row) {
    rows_[members[row].id] = row;
  }
  join_pivots(front, matrix);
  if (front.tile != none) {
    add_tile(tiles_.all()[front.tile], matrix);
  }
  for (const std::uint32_t index : front.children) {
    if (index != none) {
      const Front& child = dissection_.fronts()[index];
      add_child(dissection_.members(child), child.pivots, eliminate(child, memory + matrix.size()),
                matrix);
      weights_end_ -= is_redone(front, index) ? tree_weights_[index] : 0;
    }
  }
  kernels<LaplaceKernels>().eliminate(matrix, front.pivots, weights_end_);
  weights_end_ += matrix.weights(front.pivots);
  return matrix;
}

/// Joins each pivot, through the cells beside it, to their other corners and to the contours. A
/// corner that belongs to a child has no row yet, so the child makes that link.
void Solver::join_pivots(const Front& front, const Conductances& matrix) {
  const PerFace<double> conductance = network_->conductance;
  const PerFace<Id>* const links = network_->links.data();
  const std::uint32_t* const rows = rows_.data();
  const double* const resistances = resistances_.data();
  double* column = matrix.values;
  for (const Member& pivot : dissection_.members(front).first(front.pivots)) {
    const PerFace<Id> cells = links[pivot.id];
    Shares to_contours = shares_[pivot.id];
    PerFace<double> part{};
    for (std::size_t face = 0; face < face_count; ++face) {
      part[face] = conductance[face] * resistances[cells[face]];
      to_contours.add(part[face], shares_[cells[face]]);
      column[rows[links[cells[face]][face]]] = part[face] * conductance[face];
    }
    for (const Face x : {west, east}) {
      for (const Face y : {north, south}) {
        // Two cells lead to a diagonal neighbour, and either may be missing.
        const Id corner = std::max(links[cells[x]][y], links[cells[y]][x]);
        column[rows[corner]] = part[x] * conductance[y] + part[y] * conductance[x];
      }
    }
    column[matrix.nodes] = to_contours.u;
    column[matrix.nodes + 1] = to_contours.rest;
    column += matrix.stride();
  }
}

void Solver::add_tile(const Tile& tile, const Conductances& matrix) {
  const TileModel::Coupling& coupling = tile_model_.coupling(tile.smooth);
  const double* conductance = coupling.conductances.data();
  std::array<Index, ring_nodes> rows{};
  for (std::size_t from = 0; from < coupling.unknowns.size(); ++from) {
    const Index row = rows[from] = rows_[tile.ids[coupling.unknowns[from]]];
    for (std::size_t to = 0; to < from; ++to) {
      matrix.column(std::min(row, rows[to]))[std::max(row, rows[to])] += *conductance++;
    }
  }
}

/// Takes the front's weights off the end of the list, and gives its pivots their values.
void Solver::substitute(const Front& front) {
  const std::span<const Member> members = dissection_.members(front);
  Shares* const known = known_.data();
  for (std::size_t row = front.pivots; row < members.size(); ++row) {
    known[row] = shares_[members[row].id];
  }
  const double* weight = weights_end_;
  for (std::size_t pivot = front.pivots; pivot-- > 0;) {
    weight -= 2;
    // Two sums, and the newest value last, so that the additions overlap.
    Shares sum{weight[0], weight[1]};
    Shares other;
    std::size_t row = members.size() - 1;
    for (; row > pivot + 1; row -= 2, weight -= 2) {
      sum.add(weight[-1], known[row]);
      other.add(weight[-2], known[row - 1]);
    }
    if (row > pivot) {
      other.add(*--weight, known[row]);
    }
    sum.add(1, other);
    shares_[members[pivot].id] = known[pivot] = sum;
  }
  weights_end_ -= weights_end_ - weight;
}

void Solver::substitute_tree(const Front& front) {
  substitute(front);
  for (const std::uint32_t index : {front.children[1], front.children[0]}) {
    if (index != none) {
      const Front& child = dissection_.fronts()[index];
      if (is_redone(front, index)) {
        forget_rows(child);
        eliminate(child, stack_.data());
      }
      substitute_tree(child);
    }
  }
}

void Solver::forget_rows(const Front& front) {
  for (const Member& pivot : dissection_.members(front).first(front.pivots)) {
    rows_[pivot.id] = 0;
  }
  for (const std::uint32_t child : front.children) {
    if (child != none) {
      forget_rows(dissection_.fronts()[child]);
    }
  }
}

void Solver::fill_cells() {
  const Network& network = *network_;
  const double in_tile = 0.5 / (network.conductance[west] + network.conductance[north]);
  for (const Id cell : std::span(cells_.data(), cell_count_)) {
    Shares sum = shares_[cell];
    for (std::size_t face = 0; face < face_count; ++face) {
      sum.add(network.conductance[face], shares_[network.links[cell][face]]);
    }
    const double scale = covered_[cell] != 0 ? in_tile : resistances_[cell];
    shares_[cell] = {sum.u * scale, sum.rest * scale};
  }
}

} // namespace maskgauge::detail::laplace
