// Small boxes of pixels, in which filters work out of the first cache.
#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// Some chosen pixels, in their smallest box.
struct Tile {
  static constexpr Index most_width = 32;
  static constexpr Index most_height = 16;
  static constexpr Index most_margin = 8;
  /// From row to row of a Patch.
  static constexpr Index stride = most_width + 2 * most_margin;

  Box box;
  /// For each row of the box, a bit for each pixel from its left edge on.
  std::uint32_t rows[most_height];
};

/// A tile's values, with a margin around them.
struct Patch {
  alignas(64) float values[(Tile::most_height + 2 * Tile::most_margin) * Tile::stride];
};

/// A sum is kept for each column of a tile, so that it rounds alike on every instruction set.
struct TileSums {
  alignas(64) double columns[Tile::most_width]{};

  [[nodiscard]] double total() const {
    double sum = 0;
    for (const double column : columns) {
      sum += column;
    }
    return sum;
  }
};

} // namespace maskgauge::detail
