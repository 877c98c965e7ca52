#include "families/laplace/dissection.hpp"

#include "base/kernels/dispatch.hpp"
#include "families/laplace/kernels/laplace.hpp"

#include <limits>
#include <optional>

namespace maskgauge::detail::laplace {
namespace {

// Measured: below this, a further cut costs more in bookkeeping than it saves in arithmetic.
constexpr std::size_t leaf_nodes = 20;
// Measured: from here on, the search for a good cut repays itself.
constexpr std::size_t least_searched_nodes = 4000;

/// Both ends are included.
struct LatticeBox {
  static constexpr std::int32_t far = std::numeric_limits<std::int32_t>::max();
  // As long as a Node, of which only the place matters.
  alignas(Node) std::array<std::int32_t, 4> low{far, far};
  alignas(Node) std::array<std::int32_t, 4> high{-far, -far};

  void include(std::span<const Node> nodes) {
    if (!nodes.empty()) {
      kernels<LaplaceKernels>().widen(nodes[0].at.data(), std::ssize(nodes), low.data(),
                                      high.data());
    }
  }
  [[nodiscard]] std::int32_t extent(std::size_t axis) const { return high[axis] - low[axis]; }
  [[nodiscard]] std::int32_t middle(std::size_t axis) const { return low[axis] + extent(axis) / 2; }
  [[nodiscard]] bool reaches(std::size_t axis, std::int32_t at, std::int32_t margin) const {
    return static_cast<std::uint32_t>(at - low[axis] + margin) <=
           static_cast<std::uint32_t>(extent(axis) + 2 * margin);
  }
  /// The line between tiles that is nearest to the middle.
  [[nodiscard]] std::int32_t tile_line(std::size_t axis) const {
    return (middle(axis) + tile_side / 2) & -tile_side;
  }
};

Cut middle_cut(const LatticeBox& bounds, bool tiled) {
  std::size_t axis = bounds.extent(1) > bounds.extent(0) ? 1 : 0;
  if (tiled && !bounds.reaches(axis, bounds.tile_line(axis), 0)) {
    axis = 1 - axis;
  }
  return {axis, tiled ? bounds.tile_line(axis) : bounds.middle(axis)};
}

/// Of the cuts with a fifth of the nodes or more on each side, the shortest for what it parts.
std::optional<Cut> sparsest_cut(std::span<const Node> nodes, const LatticeBox& bounds, bool tiled,
                                std::vector<std::uint32_t>& counts) {
  const auto total = static_cast<double>(nodes.size());
  std::optional<Cut> best;
  double least_cost = std::numeric_limits<double>::infinity();
  for (std::size_t axis = 0; axis < 2; ++axis) {
    counts.assign(static_cast<std::size_t>(bounds.extent(axis)) + 1, 0);
    for (const Node& node : nodes) {
      ++counts[static_cast<std::size_t>(node.at[axis] - bounds.low[axis])];
    }
    double below = 0;
    std::int32_t at = bounds.low[axis];
    for (const double on : counts) {
      const double above = total - below - on;
      if (5 * std::min(below, above) >= total && (!tiled || at % tile_side == 0) &&
          on + 1 < least_cost * below * above) {
        least_cost = (on + 1) / (below * above);
        best = Cut{axis, at};
      }
      below += on;
      ++at;
    }
  }
  return best;
}

} // namespace

void Dissection::clear() {
  fronts_.clear();
  member_count_ = 0;
}

void Dissection::free_scratch() {
  path_ = std::vector<Node>();
  spare_ = std::vector<Node>();
}

std::uint32_t Dissection::add(std::span<Node> nodes, std::span<Node> tiles) {
  make_room(spare_, std::max(nodes.size(), tiles.size()));
  return dissect(nodes, tiles, 0, 0);
}

/// Appends the nodes on the cut to the path, and gives those on either side.
Dissection::Halves Dissection::split(std::span<Node> nodes, const Cut& cut, std::size_t& path_end) {
  Node* below = nodes.data();
  Node* above = spare_.data();
  Node* on = path_.data() + path_end;
  const auto [axis, line] = cut;
  for (const Node& node : nodes) { // No branch: the sides alternate too often to predict.
    const std::int32_t at = node.at[axis];
    const Node copy = node;
    *below = copy;
    *above = copy;
    *on = copy;
    below += static_cast<int>(at < line);
    above += static_cast<int>(at > line);
    on += static_cast<int>(at == line);
  }
  path_end = static_cast<std::size_t>(on - path_.data());
  return {std::span(nodes.data(), below), std::span(below, std::copy(spare_.data(), above, below))};
}

std::uint32_t Dissection::dissect(std::span<Node> nodes, std::span<Node> tiles,
                                  std::size_t parent_begin, std::size_t parent_end) {
  LatticeBox bounds;
  bounds.include(nodes);
  bounds.include(tiles);
  const std::size_t most_members = nodes.size() + parent_end - parent_begin;
  make_room(path_, parent_end + most_members + 1);

  Front front{.first_member = member_count_};
  std::size_t end = parent_end;
  Halves node_halves;
  Halves tile_halves;
  if (nodes.size() <= leaf_nodes && tiles.size() <= 1) {
    for (const Node& node : nodes) {
      path_[end++] = node;
    }
    front.tile = tiles.empty() ? none : tiles[0].id;
  } else {
    Cut cut = middle_cut(bounds, !tiles.empty());
    if (nodes.size() >= least_searched_nodes) {
      cut = sparsest_cut(nodes, bounds, !tiles.empty(), counts_).value_or(cut);
    }
    node_halves = split(nodes, cut, end);
    tile_halves = split(tiles, cut, end);
  }
  front.pivots = static_cast<std::uint32_t>(end - parent_end);

  make_room(members_, member_count_ + front.pivots + parent_end - parent_begin);
  Member* member = members_.data() + member_count_;
  for (std::size_t index = parent_end; index < end; ++index) {
    *member++ = {path_[index].id, none};
  }
  // Whatever this part is joined to is a member of the parent, and lies beside the part's bounds.
  const std::int32_t margin = tiles.empty() ? 1 : tile_side / 2;
  for (std::size_t index = parent_begin; index < parent_end; ++index) {
    const Node node = path_[index];
    const auto beside = static_cast<std::size_t>(bounds.reaches(0, node.at[0], margin)) &
                        static_cast<std::size_t>(bounds.reaches(1, node.at[1], margin));
    path_[end] = node;
    *member = {node.id, static_cast<std::uint32_t>(index - parent_begin)};
    end += beside;
    member += beside;
  }
  front.members = static_cast<std::uint32_t>(end - parent_end);
  member_count_ += front.members;

  for (std::size_t side = 0; side < 2; ++side) {
    if (!node_halves[side].empty() || !tile_halves[side].empty()) {
      front.children[side] = dissect(node_halves[side], tile_halves[side], parent_end, end);
    }
  }
  fronts_.push_back(front);
  return static_cast<std::uint32_t>(fronts_.size() - 1);
}

} // namespace maskgauge::detail::laplace
