// How a search lays out its shared index and each thread's scratch memory. Only kernels/nearest.cpp
// includes this.
#pragma once

#include "distance/kernels/nearest.hpp"
#include "distance/kernels/row_costs.hpp"

#include <cstring>

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

/// A thread's scratch memory, carved up for one search.
struct Scratch {
  Scratch(const Search& search, std::byte* memory)
      : z(search.queries.box, search.targets.box, 0), y(search.queries.box, search.targets.box, 1),
        slices(search.targets.box.length(0)), plane_stride(z.candidates() + 1) {
    const auto carve = [&]<class T>(T*& array, Index count) {
      array = memory != nullptr ? reinterpret_cast<T*>(memory + bytes) : nullptr;
      bytes += (count * Index{sizeof(T)} + 63) & ~Index{63};
    };
    const Index lines = search.volume ? y.outputs : 0;
    carve(costs, y.candidates());
    carve(short_costs, y.candidates());
    carve(has_costs, y.groups.last - y.groups.first);
    carve(anchors, std::max(y.tiles, z.tiles) + 1);
    carve(wanted_y, y.tiles * (tile_size + 1));
    carve(wanted_z, lines * z.tiles * (tile_size + 1));
    carve(plane, lines * plane_stride);
    carve(found, search.gathers ? (z.outputs * y.outputs + 2) * word_bits : 0);
  }

  Extent z;
  Extent y;
  Index slices;
  Index plane_stride; ///< odd, which spreads a slice's results over the cache's sets
  Index bytes = 0;
  Floats* costs = nullptr;
  Shorts* short_costs = nullptr;
  bool* has_costs = nullptr;
  Anchor* anchors = nullptr;
  Word* wanted_y = nullptr;
  Word* wanted_z = nullptr;
  Floats* plane = nullptr; ///< the results of the pass along y, by y and then z
  float* found = nullptr;  ///< a column's results, with a spare row before and after
};

inline RowIndex index_of(const Search& search) {
  return {search.targets, Extent(search.queries.box, search.targets.box, 1), search.index};
}

/// How many rows apart an output and a candidate can lie, or 0 if shorts do not suit the search.
inline Index short_reach(const Search& search) {
  constexpr Index most_rows = 1 << 16;
  const Index rows = (search.queries.box | search.targets.box).length(1) + squares_margin;
  const bool square_pixels = search.step_x == 1 && search.squares_y[1] == 1;
  return !search.volume && square_pixels && rows < most_rows ? rows : 0;
}

/// The middle of a table that follows the row index.
inline InShorts::Square* short_squares(const Search& search) {
  const RowIndex index = index_of(search);
  return reinterpret_cast<InShorts::Square*>(index.rows + index.columns * index.per_column) +
         short_reach(search);
}

inline Index index_bytes(const Search& search) {
  const RowIndex index = index_of(search);
  return index.columns * index.per_column * Index{sizeof(Row)} +
         (2 * short_reach(search) + 1) * Index{sizeof(InShorts::Square)};
}

inline void build_index(const Search& search) {
  index_of(search).build();
  const auto reach = static_cast<int>(short_reach(search));
  InShorts::Square* squares = short_squares(search) - reach;
  for (int index = 0; index <= 2 * reach; ++index) {
    const auto offset = static_cast<InShorts::Square>(index - reach);
    squares[index] = std::min<InShorts::Square>(offset * offset, InShorts::most) * 0x10001;
  }
}

inline Index scratch_bytes(const Search& search) { return Scratch(search, nullptr).bytes; }

/// Completes a line of wanted words with its tiles' unions, which follow it. Returns their union.
inline Word unite_tiles(Word* outputs, const Extent& extent) {
  Word* tiles = outputs + extent.tiles * tile_size;
  for (Word* padding = outputs + extent.outputs; padding < tiles; ++padding) {
    *padding = 0;
  }
  Word any = 0;
  for (Index tile = 0; tile < extent.tiles; ++tile) {
    Word in_tile = 0;
    for (Index row = 0; row < tile_size; ++row) {
      in_tile |= outputs[tile * tile_size + row];
    }
    any |= tiles[tile] = in_tile;
  }
  return any;
}

/// Lays out a column's queries for the passes, and returns their union. Where every pixel is asked
/// for, the targets themselves need no search.
inline Word list_wanted(const Search& search, const Scratch& scratch, Index column) {
  const Box box = search.queries.box;
  const Bits targets = search.targets;
  const Word within = box.column_bits(column);
  const Index line_words = scratch.z.tiles * (tile_size + 1);
  std::memset(scratch.wanted_y, 0, static_cast<std::size_t>(box.length(1)) * sizeof(Word));
  for (Index z = box.begin[0]; z < box.end[0]; ++z) {
    const Word* given =
        search.queries.words != nullptr ? search.queries.at(z, box.begin[1], column) : nullptr;
    for (Index y = 0; y < box.length(1); ++y) {
      const Word word =
          given != nullptr ? given[y] : within & ~targets.word(z, box.begin[1] + y, column);
      scratch.wanted_y[y] |= word;
      if (search.volume) {
        scratch.wanted_z[y * line_words + z - box.begin[0]] = word;
      }
    }
  }
  for (Index y = 0; search.volume && y < box.length(1); ++y) {
    unite_tiles(scratch.wanted_z + y * line_words, scratch.z);
  }
  return unite_tiles(scratch.wanted_y, scratch.y);
}

} // namespace
} // namespace maskgauge::detail
