#include "families/laplace/tiles.hpp"

#include <cmath>

namespace maskgauge::detail::laplace {
namespace {

// Smaller regions seldom hold a tile.
constexpr Id least_tiled_pixels = 1500;
// Smaller regions gain little from smooth sides, so they are solved exactly.
constexpr std::size_t least_smoothed_tiles = 32;

/// Follows the links from a tile's first corner. False if they leave the region.
bool gather(const Network& network, Id corner, Tile& tile) {
  tile.ids[0] = corner;
  for (std::size_t i = 0; i < side_nodes; ++i) {
    for (std::size_t j = 0; j < side_nodes; ++j) {
      const PerFace<Id>& corners = network.links[network.links[tile.ids[tile_node(i, j)]][east]];
      if (std::min({corners[east], corners[north], corners[south]}) < first_pixel) {
        return false;
      }
      tile.ids[tile_node(i, j + 1)] = corners[north];
      tile.ids[tile_node(i + 1, j)] = corners[south];
      tile.ids[tile_node(i + 1, j + 1)] = corners[east];
    }
  }
  return true;
}

void cover(const Network& network, const Tile& tile, std::uint8_t* covered) {
  for (std::size_t node = 0; node < tile_nodes; ++node) {
    covered[tile.ids[node]] = TileModel::is_unknown(node, tile.smooth) ? 0 : 1;
  }
  for (std::size_t i = 0; i < side_nodes; ++i) {
    for (std::size_t j = 0; j < side_nodes; ++j) {
      covered[network.links[tile.ids[tile_node(i, j)]][east]] = 1;
    }
  }
}

} // namespace

std::span<Node> Tiles::add(const Network& network, Id begin, Id end, std::uint8_t* covered) {
  if (end - begin < least_tiled_pixels) {
    return {};
  }
  centres_.clear();
  Tile tile;
  const Place* const places = network.places.data();
  const auto on_grid = [](const Place& place) { return (place.x | place.y) % tile_side == 0; };
  for (const Place* place = places + begin;
       (place = std::find_if(place, places + end, on_grid)) != places + end; ++place) {
    const LatticePoint corner = lattice_point(*place);
    if (corner[0] % tile_side == 0 && gather(network, static_cast<Id>(place - places), tile)) {
      centres_.push_back(
          {{corner[0] + tile_side / 2, corner[1] + tile_side / 2}, static_cast<Id>(tiles_.size())});
      tiles_.push_back(tile);
    }
  }
  if (centres_.size() >= least_smoothed_tiles) {
    find_smooth_sides(network);
  }
  for (const Node& centre : centres_) {
    cover(network, tiles_[centre.id], covered);
  }
  return centres_;
}

/// A side is smooth between two deep tiles: those with nothing but tiles around them.
void Tiles::find_smooth_sides(const Network& network) {
  std::ranges::sort(centres_, {}, &Node::at);
  const auto neighbour = [&](const Node& centre, std::int32_t i, std::int32_t j) -> const Node* {
    const LatticePoint at{centre.at[0] + i * tile_side, centre.at[1] + j * tile_side};
    const auto found = std::ranges::lower_bound(centres_, at, {}, &Node::at);
    return found != centres_.end() && found->at == at ? &*found : nullptr;
  };
  // Around means the eight neighbours, and further along the axis with the finer spacing.
  const auto reach = [&](Face along, Face across) {
    const double stretch = std::sqrt(network.conductance[along] / network.conductance[across]);
    return static_cast<std::int32_t>(std::lround(2 * std::max(stretch, 1.0)));
  };
  const std::int32_t reach_x = reach(west, north);
  const std::int32_t reach_y = reach(north, west);
  const auto is_deep = [&](const Node& centre) {
    for (std::int32_t x = -reach_x; x <= reach_x; ++x) {
      const std::int32_t height = reach_y * (reach_x - std::abs(x)) / reach_x;
      for (std::int32_t y = -height; y <= height; ++y) {
        if ((x + y) % 2 == 0 && neighbour(centre, (x + y) / 2, (x - y) / 2) == nullptr) {
          return false;
        }
      }
    }
    return true;
  };

  deep_.resize(tiles_.size());
  for (const Node& centre : centres_) {
    deep_[centre.id] = is_deep(centre) ? 1 : 0;
  }
  constexpr std::array<LatticePoint, 4> across{{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};
  for (const Node& centre : centres_) {
    for (std::size_t side = 0; side < across.size() && deep_[centre.id] != 0; ++side) {
      const Node* other = neighbour(centre, across[side][0], across[side][1]);
      tiles_[centre.id].smooth |= static_cast<SmoothSides>(deep_[other->id] << side);
    }
  }
}

} // namespace maskgauge::detail::laplace
