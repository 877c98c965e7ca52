#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// Each sets a bit of `words` for each of `length` levels that is `least` or more.
struct CutKernels {
  void (*cut_bytes)(const std::uint8_t* levels, Index length, std::uint8_t least, Word* words);
  void (*cut_pairs)(const std::uint16_t* levels, Index length, std::uint16_t least, Word* words);
};

} // namespace maskgauge::detail
