#pragma once

#include "box.hpp"

namespace maskgauge::detail {

enum class BitOp : std::uint8_t { unite, intersect, subtract, toggle };

struct BitmapKernels {
  void (*copy)(const BitsOf<Word>& target, const Bits& source);
  void (*apply)(BitOp op, const BitsOf<Word>& target, const Bits& source, const Point& offset);
  Index (*count_common)(const Bits& first, const Bits& second);
  Box (*bounds)(const Bits& bits);
  /// Transposes a block of 64 by 64 bits in place.
  void (*transpose)(Word* block);
};

} // namespace maskgauge::detail
