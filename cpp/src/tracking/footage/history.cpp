#include "tracking/footage/history.hpp"

#include <cmath>
#include <numeric>

namespace maskgauge::detail {

void ColourCounts::remember(const ColourCounts& earlier) {
  // Counts that have faded away are dropped, before they turn denormal and slow.
  std::ranges::transform(counts_, earlier.counts_, counts_.begin(), [](float now, float before) {
    return before > 1e-3F ? now + 0.99F * before : now;
  });
}

std::vector<float> ColourCounts::shares() const {
  const double total = std::accumulate(counts_.begin(), counts_.end(), 0.0);
  const auto scale = static_cast<float>(total > 0 ? 1 / total : 0);
  std::vector<float> out(counts_.size());
  std::ranges::transform(counts_, out.begin(), [=](float count) { return count * scale; });
  return out;
}

double ColourCounts::likeness(const ColourCounts& other) const {
  const std::vector<float> own = shares();
  const std::vector<float> theirs = other.shares();
  const double sum = std::inner_product(own.begin(), own.end(), theirs.begin(), 0.0, std::plus{},
                                        [](float a, float b) { return std::sqrt(a * b); });
  return std::min(sum, 1.0);
}

} // namespace maskgauge::detail
