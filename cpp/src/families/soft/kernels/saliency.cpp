#include "families/soft/kernels/saliency.hpp"

#include "base/kernels/exponential.hpp"
#include "base/kernels/words.hpp"
#include "families/soft/kernels/tile_sums.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace {

/// Calls visit(x, part, bits) for each part that has pixels among the 64 from x on. At the end of a
/// row those overlap the ones before, so that nothing beyond a row of 64 or more is read.
template <class Visit> XSIMD_INLINE void for_each_part(const PartedRow row, Visit visit) {
  for (Index x = 0; x < row.width; x += word_bits) {
    const Word object = row.object[x / word_bits * row.step];
    const bool straddles = x < row.split && row.split < x + word_bits;
    if (x + word_bits <= row.width && !straddles && (object == 0 || object == all_bits)) {
      visit(x, (x < row.split ? 0 : 2) + static_cast<Index>(object & 1), all_bits);
      continue;
    }
    const Word within = bit_range(0, row.width - x);
    const Word left = bit_range(0, row.split - x);
    const Index back = std::clamp<Index>(x + word_bits - row.width, 0, x);
    for (Index part = 0; part < 4; ++part) {
      const Word bits = within & (part < 2 ? left : ~left) & (part % 2 == 1 ? object : ~object);
      if (bits != 0) {
        visit(x - back, part, bits << back);
      }
    }
  }
}

void count_levels(const std::uint8_t* levels, const PartedRow& row, LevelCounts* parts) {
  using Bytes = xsimd::batch<std::uint8_t>;
  constexpr int most_single_pixels = 32;
  for_each_part(row, [&](Index x, Index part, Word bits) {
    const std::uint8_t* at = levels + x;
    auto& counts = parts[part].counts;
    const auto equal_to = [&](std::uint8_t level) {
      return bits & word_where<std::uint8_t>([&](Index lane) {
               return Bytes::load_unaligned(at + lane) == Bytes(level);
             });
    };
    // Most maps are flat but for their edges, so the levels at the two ends are counted at once.
    const std::uint8_t first = at[0];
    const std::uint8_t last = at[word_bits - 1];
    const Word as_first = equal_to(first);
    const Word as_last = equal_to(last) & ~as_first;
    Word rest = bits & ~(as_first | as_last);
    if (bits == all_bits && std::popcount(rest) > most_single_pixels) {
      for (Index lane = 0; lane < word_bits; lane += LevelCounts::stripes) {
        for (Index stripe = 0; stripe < LevelCounts::stripes; ++stripe) {
          ++counts[stripe][at[lane + stripe]];
        }
      }
      return;
    }
    counts[0][first] += static_cast<std::uint32_t>(std::popcount(as_first));
    counts[1][last] += static_cast<std::uint32_t>(std::popcount(as_last));
    for (; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      ++counts[lane % LevelCounts::stripes][at[lane]];
    }
  });
}

void add_shares(const float* shares, const PartedRow& row, ShareSums* parts,
                std::uint8_t* __restrict levels) {
  for (Index x = 0, width = row.width; x < width; ++x) {
    levels[x] = static_cast<std::uint8_t>(static_cast<int>(shares[x] * 255));
  }
  for_each_part(row, [&](Index x, Index part, Word bits) {
    ShareSums& own = parts[part];
    if (own.count == 0) {
      own.origin = shares[x + std::countr_zero(bits)];
    }
    own.count += std::popcount(bits);
    const float* values = shares + x;
    alignas(64) float kept[word_bits];
    if (bits != all_bits) {
      std::memcpy(kept, values, sizeof kept);
      keep_lanes(kept, bits, own.origin);
      values = kept;
    }
    const double origin = own.origin;
    for (Index lane = 0; lane < ShareSums::lanes; lane += Index{Doubles::size}) {
      Doubles sum = Doubles::load_aligned(own.sums + lane);
      Doubles squares = Doubles::load_aligned(own.squares + lane);
      for (Index first = 0; first < word_bits; first += ShareSums::lanes) {
        const Doubles value = Doubles::load_unaligned(values + first + lane) - origin;
        sum += value;
        squares += value * value;
      }
      sum.store_aligned(own.sums + lane);
      squares.store_aligned(own.squares + lane);
    }
  });
}

void add_near_shares(const Tile& tile, const Patch& shares, const float* distances,
                     Index distance_stride, TileSums& sums) {
  add_chosen(tile, sums, [&](Index y, Index x) {
    // Pixels that are not chosen hold anything.
    const Floats distance = Floats::load_unaligned(distances + y * distance_stride + x);
    const auto known = (distance >= Floats(1)) & (distance < Floats(250));
    return Floats::load_aligned(shares.values + y * Tile::stride + x) *
           power_of_two(xsimd::select(known, distance, Floats(250)) * -0.2F);
  });
}

void add_dependent_errors(const Tile& tile, const float* shares, const float* given,
                          TileSums& sums) {
  float weights[dependency_reach + 1];
  std::memcpy(weights, given, sizeof weights);
  alignas(64) float across[(Tile::most_height + 2 * dependency_reach) * Tile::most_width];
  for (Index x = 0; x < tile.box.length(2); x += lanes) {
    for (Index y = 0; y < tile.box.length(1) + 2 * dependency_reach; ++y) {
      const float* middle = shares + (y - dependency_reach) * Tile::stride + x;
      smoothed<dependency_reach>(weights, [&](Index offset) {
        return 1.F - Floats::load_unaligned(middle + offset);
      }).store_aligned(across + y * Tile::most_width + x);
    }
  }
  add_chosen(tile, sums, [&](Index y, Index x) {
    const Floats smooth = smoothed<dependency_reach>(weights, [&](Index offset) {
      return Floats::load_aligned(across + (y + dependency_reach + offset) * Tile::most_width + x);
    });
    return xsimd::min(smooth, 1.F - Floats::load_unaligned(shares + y * Tile::stride + x));
  });
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(SaliencyKernels, count_levels, add_shares, add_near_shares,
                         add_dependent_errors)

} // namespace maskgauge::detail
