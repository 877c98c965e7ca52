#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

enum class BitOp : std::uint8_t { unite, intersect, subtract, toggle };

/// The most words that a vector holds.
inline constexpr Index most_vector_words = 8;

struct BitmapKernels {
  void (*copy)(const BitsOf<Word>& target, const Bits& source);
  void (*apply)(BitOp op, const BitsOf<Word>& target, const Bits& source, const Point& offset);
  /// Unsets the pixels within `radius`, which is below 64, of a source pixel of their slice. The
  /// source's box reaches a column and `radius` rows past the target's, and a vector further down.
  void (*subtract_near)(const BitsOf<Word>& target, const Bits& source, Index radius);
  Index (*count_common)(const Bits& first, const Bits& second);
  Box (*bounds)(const Bits& bits);
  /// Transposes a block of 64 by 64 bits in place.
  void (*transpose)(Word* block);
};

} // namespace maskgauge::detail
