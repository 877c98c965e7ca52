#include "tracking/footage/bin_counts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace maskgauge::detail {

void BinCounts::add_all(std::span<const std::uint16_t> bins) {
  // Most squares share a bin. Each of several tables takes its turn, so that none is waited for.
  constexpr std::size_t tables = 4;
  std::vector<std::uint32_t> whole(tables * counts_.size());
  for (std::size_t index = 0; index < bins.size(); ++index) {
    ++whole[tables * bins[index] + index % tables];
  }
  for (std::size_t index = 0; index < whole.size(); ++index) {
    counts_[index / tables] += static_cast<float>(whole[index]);
  }
}

void BinCounts::remove(const BinCounts& part) {
  std::ranges::transform(counts_, part.counts_, counts_.begin(), std::minus{});
}

void BinCounts::remember(const BinCounts& earlier) {
  // Counts that have faded away are dropped, before they turn denormal and slow.
  std::ranges::transform(counts_, earlier.counts_, counts_.begin(), [](float now, float before) {
    return before > 1e-3F ? now + 0.99F * before : now;
  });
}

void BinCounts::blur(std::size_t step) {
  const std::vector<float> sharp = counts_;
  for (std::size_t bin = step; bin + step < sharp.size(); ++bin) {
    counts_[bin] = (sharp[bin - step] + 2 * sharp[bin] + sharp[bin + step]) / 4;
  }
}

std::vector<float> BinCounts::shares() const {
  const double total = std::accumulate(counts_.begin(), counts_.end(), 0.0);
  const auto scale = static_cast<float>(total > 0 ? 1 / total : 0);
  std::vector<float> out(counts_.size());
  std::ranges::transform(counts_, out.begin(), [=](float count) { return count * scale; });
  return out;
}

double BinCounts::likeness(const BinCounts& other) const {
  const std::vector<float> own = shares();
  const std::vector<float> theirs = other.shares();
  const double sum = std::inner_product(own.begin(), own.end(), theirs.begin(), 0.0, std::plus{},
                                        [](float a, float b) { return std::sqrt(a * b); });
  return std::min(sum, 1.0);
}

} // namespace maskgauge::detail
