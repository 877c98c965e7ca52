#include "contrast/tallies.hpp"

#include "base/kernels/dispatch.hpp"

#include <utility>

namespace maskgauge::detail {

void Tallies::clear(std::size_t workers, Index length) {
  length_ = static_cast<std::size_t>(length);
  counts_.assign(2 * workers * length_, 0);
}

void Tallies::collect(Pass pass) {
  const std::size_t both = 2 * length_;
  for (std::size_t begin = both; begin < counts_.size(); begin += both) {
    for (std::size_t index = 0; index < both; ++index) {
      counts_[index] += std::exchange(counts_[begin + index], 0);
    }
  }
  if (pass == Pass::frame_and_inside) {
    kernels<ContrastKernels>().subtract(of(0, 0), static_cast<Index>(length_), of(0, 1));
  }
}

void Tallies::write(Index bins, Pass pass, Histograms& out) {
  collect(pass);
  out.inside.assign(of(0, 0), of(0, 0) + bins);
  out.outside.assign(of(0, 1), of(0, 1) + bins);
}

} // namespace maskgauge::detail
