// Picking an image's pixels out by a bitmap, and turning them into numbers.
#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// A row of an image. Strides count bytes.
struct PixelRow {
  const std::byte* first = nullptr;
  Index stride = 0;
  Index channel_stride = 0;
  int channels = 1;
  int element_bytes = 1;
};

/// A row of a bitmap: `count` words, `step` apart, that stand for the pixels from 64 *
/// `column` on.
struct WordRow {
  const Word* first = nullptr;
  Index step = 0;
  Index column = 0;
  Index count = 0;
};

struct PixelKernels {
  /// Copies the pixels whose bits are set in up to 64 words, channels side by side, and returns the
  /// end of the copy. May write 64 bytes beyond that.
  std::byte* (*gather)(const PixelRow& row, const WordRow& chosen, std::byte* out);
  /// Whether gathered pixels are grey: of three or four channels the first three are equal, and of
  /// two or four the last is that of the pixel `example`.
  bool (*is_grey)(const PixelRow& row, const std::byte* pixels, Index count,
                  const std::byte* example);
  /// Converts `count` elements that lie `stride` bytes apart.
  void (*widen)(ElementType type, const std::byte* first, Index stride, Index count, double* out);
};

} // namespace maskgauge::detail
