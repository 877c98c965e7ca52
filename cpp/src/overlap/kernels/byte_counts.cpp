#include "overlap/kernels/byte_counts.hpp"

#include "base/kernels/simd.hpp"

namespace maskgauge::detail {
namespace {

void add(const std::byte* reference, const std::byte* prediction, Index count, ByteCount& total) {
  using Bytes = xsimd::batch<std::uint8_t>;
  constexpr Index width = Bytes::size;
  constexpr Index lookahead = 2048; // The hardware's prefetcher stops at every page.
  const std::uint8_t* rows[] = {reinterpret_cast<const std::uint8_t*>(reference),
                                reinterpret_cast<const std::uint8_t*>(prediction)};
  const auto sum_of = [](const Bytes& counts) {
    const auto pairs = xsimd::bitwise_cast<std::uint32_t>(counts);
    const auto halves = (pairs & 0x00ff00ffU) + ((pairs >> 8) & 0x00ff00ffU);
    return Index{xsimd::reduce_add((halves & 0xffffU) + (halves >> 16))};
  };
  Bytes least[] = {Bytes(255), Bytes(255)};
  Bytes greatest[] = {Bytes(0), Bytes(0)};
  Index done = 0;
  while (done + word_bits <= count) {
    Bytes zeros[] = {Bytes(0), Bytes(0), Bytes(0)};
    for (const Index end = std::min(count, done + 252 * width); done + word_bits <= end;
         done += word_bits) {
      prefetch(reference, done + lookahead);
      prefetch(prediction, done + lookahead);
      for (Index lane = 0; lane < word_bits; lane += width) {
        Bytes::batch_bool_type zero[2];
        for (int side = 0; side < 2; ++side) {
          const Bytes values = Bytes::load_unaligned(rows[side] + done + lane);
          least[side] = xsimd::min(least[side], values - 1);
          greatest[side] = xsimd::max(greatest[side], values);
          zero[side] = values == Bytes(0);
          zeros[side] = xsimd::incr_if(zeros[side], zero[side]);
        }
        zeros[2] = xsimd::incr_if(zeros[2], zero[0] & zero[1]);
      }
    }
    total.zeros[0] += sum_of(zeros[0]);
    total.zeros[1] += sum_of(zeros[1]);
    total.common_zeros += sum_of(zeros[2]);
  }
  for (std::size_t side = 0; side < 2; ++side) {
    std::uint8_t lows[width];
    std::uint8_t highs[width];
    least[side].store_unaligned(lows);
    greatest[side].store_unaligned(highs);
    std::uint8_t low = total.least[side];
    std::uint8_t high = total.greatest[side];
    for (Index lane = 0; lane < width; ++lane) {
      low = std::min(low, lows[lane]);
      high = std::max(high, highs[lane]);
    }
    for (Index index = done; index < count; ++index) {
      const std::uint8_t value = rows[side][index];
      low = std::min(low, static_cast<std::uint8_t>(value - 1));
      high = std::max(high, value);
      total.zeros[side] += value == 0 ? 1 : 0;
      total.common_zeros += side == 0 && (value | rows[1][index]) == 0 ? 1 : 0;
    }
    total.least[side] = low;
    total.greatest[side] = high;
  }
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(ByteCountKernels, add)

} // namespace maskgauge::detail
