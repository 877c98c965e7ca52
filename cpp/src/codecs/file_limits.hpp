#pragma once

#include <maskgauge/file_limits.hpp>

#include <array>

namespace maskgauge::detail {

inline Dims checked_file_shape(Index height, Index width) {
  check_file_shape(std::array{height, width});
  return {height, width};
}

} // namespace maskgauge::detail
