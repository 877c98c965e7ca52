#pragma once

#include <maskgauge/view.hpp>

namespace maskgauge::detail {

/// Each takes a row of luma from limited to full range.
struct LevelKernels {
  void (*stretch_bytes)(const std::uint8_t* from, Index count, std::uint8_t* to);
  void (*stretch_words)(const std::uint16_t* from, Index count, int bits, std::uint16_t* to);
};

} // namespace maskgauge::detail
