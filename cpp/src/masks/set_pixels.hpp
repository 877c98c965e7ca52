#pragma once

#include "base/box.hpp"

#include <bit>

namespace maskgauge::detail {

/// Calls visit(z, y, x) for each set pixel in the order of memory, which is that of
/// Nearest::gather.
template <class Visit> void for_each_pixel(const Bits pixels, Visit visit) {
  const Box& box = pixels.box;
  const Word* words = pixels.words;
  for (Index column = box.first_column(); column < box.end_column(); ++column) {
    for (Index z = box.begin[0]; z < box.end[0]; ++z) {
      for (Index y = box.begin[1]; y < box.end[1]; ++y) {
        for (Word rest = *words++; rest != 0; rest &= rest - 1) {
          visit(z, y, column * word_bits + std::countr_zero(rest));
        }
      }
    }
  }
}

} // namespace maskgauge::detail
