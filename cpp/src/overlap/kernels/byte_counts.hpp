#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// What binary masks of bytes hold.
struct ByteCount {
  std::array<Index, 2> zeros{}; ///< in the reference and in the prediction
  Index common_zeros = 0;
  std::array<std::uint8_t, 2> least{255, 255}; ///< of the non-zero values, less 1
  std::array<std::uint8_t, 2> greatest{};
};

struct ByteCountKernels {
  void (*add)(const std::byte* reference, const std::byte* prediction, Index count,
              ByteCount& total);
};

} // namespace maskgauge::detail
