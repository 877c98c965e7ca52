#include "contrast/equal_bins.hpp"

#include "base/kernels/dispatch.hpp"
#include "contrast/kernels/colour.hpp"

#include <cmath>
#include <numeric>

namespace maskgauge::detail {
namespace {

/// For bytes, a table gives each channel's part of the code. A sum past the last cell is no cell.
void count_byte_colours(Sides& sides, const EqualBins& bins, Index cells, Pass pass,
                        Tallies& tallies) {
  if (bins.low == 0 && bins.high == 256) {
    const auto count = [&](const Batch& batch) {
      kernels<ColourKernels>().count_cubes(
          {Colours::Form::bytes, sides.channels(), batch.count, batch.pixels, 0, batch.upcoming},
          static_cast<int>(bins.bins), tallies.of(batch));
    };
    sides.for_each(std::ref(count), pass);
    return;
  }
  const auto spare = static_cast<std::int32_t>(cells);
  std::array<double, 256> values{};
  std::iota(values.begin(), values.end(), 0);
  std::array<std::int32_t, 256 * most_channels> parts{};
  kernels<ContrastKernels>().encode(values.data(), 256, bins, spare, parts.data());
  for (std::size_t index = 256; index < parts.size(); ++index) {
    parts[index] = static_cast<std::int32_t>(std::min(parts[index - 256] * bins.bins, cells));
  }
  sides.for_each(
      [&](const Batch& batch) {
        kernels<ContrastKernels>().count_by_parts(
            reinterpret_cast<const std::uint8_t*>(batch.pixels), batch.count, sides.channels(),
            parts.data(), spare, batch.upcoming, tallies.of(batch));
      },
      pass);
}

} // namespace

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
  const Pass pass = sides.quickest_pass();
  if (sides.channels() >= 3 && sides.type() == ElementType::of<std::uint8_t>()) {
    count_byte_colours(sides, bins, cells, pass, tallies);
    tallies.write(cells, pass, out);
    return;
  }
  sides.for_each_widened(
      [&](const Batch& batch) {
        if (check) {
          sides.check_finite(batch);
        }
        std::array<std::int32_t, Batch::most_pixels> codes;
        encode(batch, sides.channels(), bins, cells, codes.data());
        kernels<ContrastKernels>().count_codes(codes.data(), batch.count, tallies.of(batch));
      },
      pass);
  tallies.write(cells, pass, out);
}

} // namespace maskgauge::detail
