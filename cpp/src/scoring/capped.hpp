#pragma once

#include <maskgauge/column.hpp>

#include <algorithm>

namespace maskgauge::detail {

/// What a score counts for in a mean: no distance for more than its frame's diagonal.
inline double capped(double value, Unit unit, double diagonal) {
  return unit == Unit::length           ? std::min(value, diagonal)
         : unit == Unit::squared_length ? std::min(value, diagonal * diagonal)
                                        : value;
}

} // namespace maskgauge::detail
