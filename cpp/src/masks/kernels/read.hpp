#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// Rows `y` to `y_end` of slice `z`, each with contiguous elements. Elements are compared as bits.
struct Lines {
  const std::byte* first;
  Index stride; ///< from row to row, in bytes
  Index length;
  int element_bytes;
  Word significant; ///< the bits that make an element non-zero: for floats, all but the sign
  Index z;
  Index y;
  Index y_end;
};

/// The pixels of one word that hold one value.
struct Piece {
  Word bits;
  Label value;
  std::int32_t z;
  std::int32_t y;
  std::int32_t column;
};

/// Where a kernel stopped: at row `y`, having met `value` there, or at y_end.
struct Stop {
  Index y;
  Word value;
};

struct ReadKernels {
  /// Packs the non-zero pixels outside `skip`. Given a `value`, stops at one that holds another.
  Stop (*pack_non_zero)(const Lines& lines, const Word* value, const Bits& skip,
                        const BitsOf<Word>& out);
  /// Adds to `out` the pixels that hold `value`.
  void (*pack_equal)(const Lines& lines, Word value, const BitsOf<Word>& out);
  /// Splits the non-zero pixels outside `skip` by value, given as the element's bits. `out` has
  /// room for a piece per pixel. Returns the end of what was written.
  Piece* (*split)(const Lines& lines, const Bits& skip, Piece* out);
  /// Copies elements that lie `stride` bytes apart to adjacent places.
  void (*close_up)(const std::byte* from, Index stride, Index count, int element_bytes,
                   std::byte* to);
};

} // namespace maskgauge::detail
