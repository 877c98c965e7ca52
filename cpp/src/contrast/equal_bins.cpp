#include "contrast/equal_bins.hpp"

#include "kernels/dispatch.hpp"

#include <cmath>

namespace maskgauge::detail {

EqualBins equal_bins(double low, double high, Index bins) {
  // A power of two scales exactly, and keeps both the span and its inverse finite.
  const double span = high - low;
  const double shrink = span > 0x1p900 ? 0x1p-200 : span > 0 && span < 0x1p-900 ? 0x1p200 : 1;
  // Rounded up a little, so that a value on an edge is never counted in the bin below.
  const double scale =
      span > 0 ? static_cast<double>(bins) / (high * shrink - low * shrink) * (1 + 0x1p-51) : 0;
  return {low, high, bins, shrink, low * shrink, scale};
}

double bin_edge(const EqualBins& bins, Index bin) {
  return std::lerp(bins.low, bins.high, static_cast<double>(bin) / static_cast<double>(bins.bins));
}

void encode(const Batch& batch, int channels, const EqualBins& bins, Index spare,
            std::int32_t* codes) {
  std::fill_n(codes, batch.count, 0);
  for (Index channel = 0; channel < channels; ++channel) {
    kernels<ContrastKernels>().encode(batch.planes + channel * Batch::most_pixels, batch.count,
                                      bins, static_cast<std::int32_t>(spare), codes);
  }
}

void count_equal_bins(Sides& sides, const EqualBins& bins, bool check, Tallies& tallies,
                      Histograms& out) {
  Index cells = 1;
  for (int channel = 0; channel < sides.channels(); ++channel) {
    cells *= bins.bins;
  }
  tallies.clear(sides.workers(), cells + 1);
  std::array<double, 2> extent{};
  sides.for_each_widened(
      [&](const Batch& batch) {
        std::array<std::int32_t, Batch::most_pixels> codes;
        encode(batch, sides.channels(), bins, cells, codes.data());
        kernels<ContrastKernels>().count_codes(codes.data(), batch.count, tallies.of(batch));
      },
      check ? &extent : nullptr);
  tallies.write(cells, out);
}

} // namespace maskgauge::detail
