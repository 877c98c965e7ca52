#include "contrast/tallies.hpp"

#include <utility>

namespace maskgauge::detail {

void Tallies::clear(std::size_t workers, Index length) {
  length_ = static_cast<std::size_t>(length);
  counts_.assign(2 * workers * length_, 0);
}

void Tallies::collect() {
  const std::size_t both = 2 * length_;
  for (std::size_t begin = both; begin < counts_.size(); begin += both) {
    for (std::size_t index = 0; index < both; ++index) {
      counts_[index] += std::exchange(counts_[begin + index], 0);
    }
  }
}

void Tallies::write(Index bins, Pass pass, Histograms& out) {
  collect();
  out.inside.assign(of(0, 0), of(0, 0) + bins);
  out.outside.assign(of(0, 1), of(0, 1) + bins);
  if (pass == Pass::frame_and_inside) {
    std::ranges::transform(out.outside, out.inside, out.outside.begin(), std::minus{});
  }
}

} // namespace maskgauge::detail
