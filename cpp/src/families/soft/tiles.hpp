// Visiting only the tiles in which a score has work to do. Real masks agree in most others.
#pragma once

#include "base/kernels/dispatch.hpp"
#include "families/soft/kernels/tile.hpp"
#include "masks/bitmap.hpp"
#include "masks/kernels/levels.hpp"

#include <bit>

namespace maskgauge::detail {

/// Calls visit(tile) for tiles that together hold each pixel of an image's bitmap once.
template <class Visit> void for_each_tile(const Bitmap& pixels, Visit visit) {
  const Box& box = pixels.box();
  for (Index top = box.begin[1]; top < box.end[1]; top += Tile::most_height) {
    const Index height = std::min(Tile::most_height, box.end[1] - top);
    for (Index column = box.first_column(); column < box.end_column(); ++column) {
      const Word* words = pixels.bits().at(0, top, column);
      Word left = 0;
      for (Index y = 0; y < height; ++y) {
        left |= words[y];
      }
      while (left != 0) {
        const int x = std::countr_zero(left);
        const auto row = [&](Index y) { return static_cast<std::uint32_t>(words[y] >> x); };
        Index begin = 0;
        Index end = height;
        while (row(begin) == 0) {
          ++begin;
        }
        while (row(end - 1) == 0) {
          --end;
        }
        const auto width =
            static_cast<Index>(std::bit_width(static_cast<std::uint32_t>(left >> x)));
        const Index first = column * word_bits + x;
        Tile tile{{{0, top + begin, first}, {1, top + end, first + width}}, {}};
        for (Index y = begin; y < end; ++y) {
          tile.rows[y - begin] = row(y);
        }
        visit(tile);
        left &= ~bit_range(0, x + Tile::most_width);
      }
    }
  }
}

/// Fills a patch with the tile's levels and a margin. Its rows are filled to whole vectors.
inline void read_patch(const LevelRows& rows, const LevelScale& scale, const Tile& tile,
                       Index margin, Patch& out) {
  Box box = tile.box.grown({0, margin, margin});
  box.end[2] = box.begin[2] + (box.length(2) + 15) / 16 * 16;
  kernels<SoftLevelKernels>().scale(rows, box, scale, out.values, Tile::stride);
}

} // namespace maskgauge::detail
