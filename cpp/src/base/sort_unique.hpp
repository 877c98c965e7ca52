#pragma once

#include <algorithm>
#include <vector>

namespace maskgauge::detail {

/// Sorts the values, and keeps one of each.
template <class T> void sort_unique(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

} // namespace maskgauge::detail
