// Ratios and means in which NaN stands for "nothing to score".
#pragma once

#include <cmath>
#include <functional>
#include <limits>

namespace maskgauge::detail {

inline constexpr double no_score = std::numeric_limits<double>::quiet_NaN();

template <class Part, class Whole>
double ratio(Part part, Whole whole, double if_empty = no_score) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : if_empty;
}

/// The mean of `score` over the items that have one.
template <class Items, class Score> double mean_of(const Items& items, Score score) {
  double sum = 0;
  double count = 0;
  for (const auto& item : items) {
    if (const double value = std::invoke(score, item); !std::isnan(value)) {
      sum += value;
      ++count;
    }
  }
  return ratio(sum, count);
}

} // namespace maskgauge::detail
