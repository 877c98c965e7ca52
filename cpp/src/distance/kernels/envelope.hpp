// One pass of the distance transform: min over j of cost[j] + ((i - j) * step)^2, for a vector of
// neighbouring lines at once. Only kernels/nearest.cpp includes this.
//
// Outputs come in tiles of 8 and candidates in groups of 4. A tile first tries the groups around
// it, which settles small distances. For the others, the best j never falls as i rises, so divide
// and conquer finds the best groups at the tiles' ends, and a tile needs only those between its
// own. There is no stack of parabolas, and so no branch that depends on a single pixel.
//
// The separable transform is that of Saito and Toriwaki (Pattern Recognition, 1994), and the search
// is that for the row minima of a monotone matrix (Aggarwal et al., Algorithmica, 1987).
#pragma once

#include "distance/kernels/number_types.hpp"

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

constexpr Index tile_size = 8;
constexpr Index group_size = 4;

/// Groups from `first` up to `last`. Group 0 starts where output 0 is.
using Groups = Range;

/// Where the outputs and candidates of one axis lie.
struct Extent {
  Extent(const Box& queries, const Box& targets, std::size_t axis)
      : origin(queries.begin[axis]), outputs(queries.length(axis)),
        tiles((outputs + tile_size - 1) / tile_size),
        groups(targets.empty() ? Groups{0, 0}
                               : Groups{(targets.begin[axis] - origin) >> 2,
                                        (targets.end[axis] - origin + group_size - 1) >> 2}) {}
  [[nodiscard]] Index first_candidate() const { return groups.first * group_size; }
  [[nodiscard]] Index candidates() const { return (groups.last - groups.first) * group_size; }

  Index origin;
  Index outputs;
  Index tiles;
  Groups groups;
};

/// The pixels whose distance is wanted: a word per output, padded to whole tiles with zeros.
struct Wanted {
  const Word* outputs;
  const Word* tiles; ///< the union of each tile's words
  int shift;         ///< the bit of the first lane
  Word lanes;        ///< a bit for each lane

  [[nodiscard]] Word in_output(Index output) const { return outputs[output] >> shift & lanes; }
  [[nodiscard]] Word in_tile(Index tile) const { return tiles[tile] >> shift & lanes; }
};

/// The first output of a tile, with the range of the groups that are best for its lanes.
struct Anchor {
  Index tile;
  Groups best;
  bool starts_far_tile;
};

/// `In` is InFloats or InShorts. `Costs` gives a group's four vectors when called with its index.
template <class In, class Costs> class Envelope {
  using Vector = typename In::Vector;
  using Square = typename In::Square;

public:
  Envelope(In /*kind*/, const Extent& extent, const Square* squares, Costs costs)
      : extent_(extent), squares_(squares), costs_(costs) {}

  /// Calls emit(tile, its outputs' squared distances) for each wanted one of `tiles`. `anchors` has
  /// room for one more than the tiles.
  template <class Emit> void run(const Wanted& wanted, Range tiles, Anchor* anchors, Emit emit) {
    Anchor* end = anchors;
    for (Index tile = tiles.first; tile < tiles.last; ++tile) {
      if (wanted.in_tile(tile) == 0) {
        continue;
      }
      Tile best;
      if (settle_nearby(tile, wanted, best)) {
        emit(tile, best.rows);
      } else {
        end -= end > anchors && end[-1].tile == tile ? 1 : 0;
        *end++ = {tile, {}, true};
        *end++ = {tile + 1, {}, false};
      }
    }

    place(anchors, end, extent_.groups);
    for (const Anchor* anchor = anchors; anchor < end; ++anchor) {
      if (anchor->starts_far_tile) {
        Tile best;
        improve(anchor->tile, between(anchor[0].best, anchor[1].best), best);
        emit(anchor->tile, best.rows);
      }
    }
  }

private:
  struct Tile {
    Tile() {
      for (Vector& row : rows) {
        row = Vector(In::most);
      }
    }
    Vector rows[tile_size];
  };

  /// From the first to the last group of two ranges. Rounding can put them out of order.
  static Groups between(const Groups& one, const Groups& other) {
    return {std::min(one.first, other.first), std::max(one.last, other.last)};
  }

  [[nodiscard]] Groups existing(Index first, Index last) const {
    return {std::max(first, extent_.groups.first), std::min(last, extent_.groups.last)};
  }

  XSIMD_INLINE void improve(Index tile, const Groups& groups, Tile& best) {
    for (Index group = groups.first; group < groups.last; ++group) {
      const Vector* cost = costs_(group);
      const Square* squares = squares_ + (tile * tile_size - group * group_size);
      for (Index row = 0; row < tile_size; ++row) {
        const auto via = [&](Index member) {
          return In::add(cost[member], In::spread(squares[row - member]));
        };
        best.rows[row] = xsimd::min(
            best.rows[row], xsimd::min(xsimd::min(via(0), via(1)), xsimd::min(via(2), via(3))));
      }
    }
  }

  /// Whether no candidate beyond `margin` outputs around the tile can improve a wanted lane.
  XSIMD_INLINE bool settled(Index tile, Index margin, const Wanted& wanted,
                            const Tile& best) const {
    decltype(In::above({}, {}, 0)) open(0);
    for (Index row = 0; row < tile_size; ++row) {
      const Vector reach = In::spread(squares_[margin + std::min(row + 1, tile_size - row)]);
      open |= In::above(best.rows[row], reach, wanted.in_output(tile * tile_size + row));
    }
    return !In::any(open);
  }

  XSIMD_INLINE bool settle_nearby(Index tile, const Wanted& wanted, Tile& best) {
    constexpr Index few_groups = 6;
    constexpr Index most_rings = 3;
    if (extent_.groups.last - extent_.groups.first <= few_groups) {
      improve(tile, extent_.groups, best);
      return true;
    }
    const Index own = tile * tile_size / group_size;
    const Groups nearby = existing(own - 1, own + 3);
    Vector least(In::most);
    for (Index group = nearby.first; group < nearby.last; ++group) {
      const Vector* cost = costs_(group);
      least = xsimd::min(least, xsimd::min(cost[0], cost[2]));
    }
    if (In::any(In::above(least, In::spread(squares_[tile_size]), wanted.in_tile(tile)))) {
      return false; // Unlikely to settle, so not worth the attempt.
    }
    improve(tile, nearby, best);
    for (Index ring = 1; !settled(tile, ring * group_size, wanted, best); ++ring) {
      if (ring == most_rings) {
        return false;
      }
      improve(tile, existing(own - ring - 1, own - ring), best);
      improve(tile, existing(own + ring + 2, own + ring + 3), best);
    }
    return true;
  }

  /// The range of the lanes' best groups at one output, searching outward from it.
  Groups best_groups(Index output, const Groups& within) {
    const Index start = std::clamp(output / group_size, within.first, within.last - 1);
    Vector best(In::most);
    using Places = typename In::Places;
    using Place = typename Places::value_type;
    Places where(static_cast<Place>(start - within.first));
    const auto consider = [&](Index group) {
      const Vector* cost = costs_(group);
      const Square* squares = squares_ + (group * group_size - output);
      const Vector least = xsimd::min(xsimd::min(In::add(cost[0], In::spread(squares[0])),
                                                 In::add(cost[1], In::spread(squares[1]))),
                                      xsimd::min(In::add(cost[2], In::spread(squares[2])),
                                                 In::add(cost[3], In::spread(squares[3]))));
      const Vector better = xsimd::min(best, least);
      where = xsimd::select(xsimd::batch_bool_cast<Place>(better == best), where,
                            Places(static_cast<Place>(group - within.first)));
      best = better;
    };
    const auto may_improve = [&](Index gap) {
      return !xsimd::all(xsimd::min(best, In::spread(squares_[gap])) == best);
    };

    constexpr Index stride = 4;
    Groups seen{start, start};
    for (bool down = true, up = start > within.first; down || up;) {
      const Groups next{up ? std::max(seen.first - stride, within.first) : seen.first,
                        down ? std::min(seen.last + stride, within.last) : seen.last};
      for (; seen.last < next.last; ++seen.last) {
        consider(seen.last);
      }
      for (; seen.first > next.first; --seen.first) {
        consider(seen.first - 1);
      }
      down = seen.last < within.last && may_improve(seen.last * group_size - output);
      up = seen.first > within.first && may_improve(output - seen.first * group_size + 1);
    }
    const Range found = In::range_of(where);
    return {within.first + found.first, within.first + found.last};
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the line's length
  void place(Anchor* first, Anchor* last, Groups within) {
    while (first < last) {
      Anchor* middle = first + (last - first) / 2;
      middle->best =
          within.last - within.first <= 4 ? within : best_groups(middle->tile * tile_size, within);
      place(first, middle, {within.first, middle->best.last});
      first = middle + 1;
      within.first = middle->best.first;
    }
  }

  Extent extent_;
  const Square* squares_;
  Costs costs_;
};

} // namespace
} // namespace maskgauge::detail
