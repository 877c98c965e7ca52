#include "families/soft/kernels/difference.hpp"

#include "base/kernels/words.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

constexpr Index prefetch_lead = 2048;
// Few enough for 32-bit sums of bytes' squared changes, and for floats to lose next to nothing.
constexpr Index summed_blocks = 32;

template <class Level, class Difference>
Index subtract(const Stripe<Level>& given, BlockId* __restrict ids,
               Difference* __restrict differences, Word* __restrict differs, Index step) {
  using Batch = xsimd::batch<Level>;
  const Stripe<Level> stripe = given;
  // Listed first, since a branch on each block would often be mispredicted.
  Index count = 0;
  for (Index y = 0; y < stripe.rows; ++y) {
    const Level* reference = stripe.reference + y * stripe.reference_stride;
    const Level* prediction = stripe.prediction + y * stripe.prediction_stride;
    const auto row = static_cast<BlockId>((stripe.first_row + y) << block_column_bits);
    const auto word_at = [&](Index x) {
      for (Index line = 0; line < word_bits * Index{sizeof(Level)}; line += 64) {
        prefetch(reference + x, prefetch_lead + line);
        prefetch(prediction + x, prefetch_lead + line);
      }
      return ~word_where<Level>([&](Index lane) {
        return Batch::load_unaligned(reference + x + lane) ==
               Batch::load_unaligned(prediction + x + lane);
      });
    };
    for_each_word(stripe.width, word_at, [&](Index column, Word word) {
      ids[count] = row + static_cast<BlockId>(column);
      count += word != 0 ? 1 : 0;
      if (differs != nullptr) {
        differs[column * step + y] = word;
      }
    });
  }
  for (Index block = 0; block < count; ++block, differences += word_bits) {
    const Index y = row_of(ids[block]) - stripe.first_row;
    const Index x = column_of(ids[block]) * word_bits;
    const Level* reference = stripe.reference + y * stripe.reference_stride + x;
    const Level* prediction = stripe.prediction + y * stripe.prediction_stride + x;
    const auto write = [&](Index length) {
      for (Index lane = 0; lane < length; ++lane) {
        differences[lane] = static_cast<Difference>(prediction[lane] - reference[lane]);
      }
    };
    if (x + word_bits <= stripe.width) {
      write(word_bits);
    } else {
      std::fill_n(differences, word_bits, Difference{0});
      write(stripe.width - x);
    }
  }
  return count;
}

void add_blocks(const std::int16_t* values, Index blocks, DifferenceSums& sums) {
  std::int32_t absolute = 0;
  std::int32_t squared = 0;
  for (Index index = 0; index < blocks * word_bits; ++index) {
    const std::int16_t value = values[index];
    // As products, which compilers turn into instructions that multiply and add pairs.
    absolute += value * static_cast<std::int16_t>((value >> 15) | 1);
    squared += value * value;
  }
  sums.absolute += absolute;
  sums.squared += squared;
}

void add_blocks(const float* values, Index blocks, DifferenceSums& sums) {
  using Floats = xsimd::batch<float>;
  constexpr Index width = 16; // The same on every instruction set, and so is the rounding.
  constexpr auto lanes = static_cast<Index>(Floats::size);
  alignas(64) float parts[2][width];
  for (Index lane = 0; lane < width; lane += lanes) {
    Floats absolute(0);
    Floats squared(0);
    for (const float* block = values + lane; block < values + blocks * word_bits;
         block += word_bits) {
      const auto total = [&](auto term) {
        const auto at = [&](Index part) {
          return term(Floats::load_unaligned(block + part * width));
        };
        return (at(0) + at(1)) + (at(2) + at(3));
      };
      absolute += total([](const Floats& value) { return xsimd::abs(value); });
      squared += total([](const Floats& value) { return value * value; });
    }
    absolute.store_aligned(parts[0] + lane);
    squared.store_aligned(parts[1] + lane);
  }
  DifferenceSums own;
  for (Index lane = 0; lane < width; ++lane) {
    own = {own.absolute + parts[0][lane], own.squared + parts[1][lane]};
  }
  sums = {sums.absolute + own.absolute, sums.squared + own.squared};
}

template <class Difference>
void add_change(const Blocks<Difference>& given_now, const Blocks<Difference>& given_before,
                const StripeWords& chosen, DifferenceSums& sums) {
  const Blocks<Difference> now = given_now;
  const Blocks<Difference> before = given_before;
  if (before.count == 0 && chosen.first == nullptr) {
    for (Index first = 0; first < now.count; first += summed_blocks) {
      add_blocks(now.differences + first * word_bits, std::min(summed_blocks, now.count - first),
                 sums);
    }
    return;
  }
  alignas(64) static constexpr Difference zeros[word_bits]{};
  alignas(64) Difference changes[summed_blocks * word_bits];
  constexpr Index no_id = Index{1} << 32;
  Index held = 0;
  for (Index one = 0, other = 0; one < now.count || other < before.count;) {
    const Index own = one < now.count ? now.ids[one] : no_id;
    const Index earlier = other < before.count ? before.ids[other] : no_id;
    const Difference* const sources[2][2]{{zeros, now.differences + one * word_bits},
                                          {zeros, before.differences + other * word_bits}};
    const Index is_now = own <= earlier ? 1 : 0;
    const Index is_before = earlier <= own ? 1 : 0;
    Difference* change = changes + held * word_bits;
    using Batch = xsimd::batch<Difference>;
    for (Index lane = 0; lane < word_bits; lane += Index{Batch::size}) {
      (Batch::load_unaligned(sources[0][is_now] + lane) -
       Batch::load_unaligned(sources[1][is_before] + lane))
          .store_aligned(change + lane);
    }
    if (chosen.first != nullptr) {
      const auto id = static_cast<BlockId>(std::min(own, earlier));
      keep_lanes(change, chosen.first[column_of(id) * chosen.step + row_of(id)], Difference{0});
    }
    one += is_now;
    other += is_before;
    if (++held == summed_blocks) {
      add_blocks(changes, held, sums);
      held = 0;
    }
  }
  add_blocks(changes, held, sums);
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(DifferenceKernels,
                         {subtract<std::uint8_t, std::int16_t>, add_change<std::int16_t>},
                         {subtract<float, float>, add_change<float>})

} // namespace maskgauge::detail
