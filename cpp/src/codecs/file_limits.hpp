// A few bytes of a file can claim any size, so decoders check the claim before they allocate.
#pragma once

#include <maskgauge/view.hpp>

namespace maskgauge::detail {

inline Dims checked_file_shape(Index height, Index width) {
  constexpr Index most_pixels = Index{1} << 30;
  constexpr Index longest_side = Index{1} << 20;
  if (std::min(height, width) < 0 || std::max(height, width) > longest_side ||
      height * width > most_pixels) {
    throw std::invalid_argument("it claims to be " + std::to_string(width) + " wide and " +
                                std::to_string(height) +
                                " high; the limit is 2^30 pixels, and 2^20 along a side");
  }
  return {height, width};
}

} // namespace maskgauge::detail
