#include "families/soft/kernels/matte.hpp"

#include "base/kernels/words.hpp"
#include "families/soft/kernels/tile_sums.hpp"

#include <bit>

namespace maskgauge::detail {
namespace {

template <class At> XSIMD_INLINE Floats differentiated(const float* weights, At at) {
  Floats sum = (at(1) - at(-1)) * weights[1];
  for (Index offset = 2; offset <= gradient_reach; ++offset) {
    sum += (at(offset) - at(-offset)) * weights[offset];
  }
  return sum;
}

/// A patch after the pass down its columns.
struct Filtered {
  Filtered(const Tile& tile, const Patch& patch, const GradientFilter filter) {
    // Whole vectors of the widest kind, since the next pass reads that far.
    const Index width = (tile.box.length(2) + lanes - 1) / lanes * lanes + 2 * gradient_reach;
    const Index height = tile.box.length(1);
    for (Index x = 0; x < width; x += lanes) {
      for (Index y = 0; y < height; ++y) {
        const Index place = y * Tile::stride + x;
        const auto at = [&](Index offset) {
          return Floats::load_aligned(patch.values + place +
                                      (gradient_reach + offset) * Tile::stride);
        };
        const Floats even = smoothed<gradient_reach>(filter.smooth, at);
        const Floats odd = differentiated(filter.slope, at);
        even.store_aligned(smooth + place);
        odd.store_aligned(slope + place);
      }
    }
  }

  [[nodiscard]] XSIMD_INLINE Floats magnitude(Index y, Index x,
                                              const GradientFilter& filter) const {
    const auto along = [place = y * Tile::stride + x + gradient_reach](const float* values) {
      return [=](Index offset) { return Floats::load_unaligned(values + place + offset); };
    };
    const Floats across = differentiated(filter.slope, along(smooth));
    const Floats down = smoothed<gradient_reach>(filter.smooth, along(slope));
    return xsimd::sqrt(across * across + down * down);
  }

  alignas(64) float smooth[Tile::most_height * Tile::stride];
  alignas(64) float slope[Tile::most_height * Tile::stride];
};

void add_gradient_error(const Tile& tile, const Patch& reference, const Patch& prediction,
                        const GradientFilter& given, TileSums& sums) {
  const GradientFilter filter = given;
  const Filtered one(tile, reference, filter);
  const Filtered other(tile, prediction, filter);
  add_chosen(tile, sums, [&](Index y, Index x) {
    const Floats difference = one.magnitude(y, x, filter) - other.magnitude(y, x, filter);
    return difference * difference;
  });
}

void steps_of_bytes(const std::uint8_t* reference, const std::uint8_t* prediction, Index count,
                    std::uint8_t* __restrict out) {
  for (Index x = 0; x < count; ++x) {
    const std::uint8_t least = reference[x] < prediction[x] ? reference[x] : prediction[x];
    out[x] =
        static_cast<std::uint8_t>(static_cast<std::uint16_t>(least * connectivity_steps) / 255);
  }
}

void steps_of_shares(const float* reference, const float* prediction, Index count,
                     std::uint8_t* __restrict out) {
  for (Index x = 0; x < count; ++x) {
    static_assert(connectivity_steps == 8 + 2);
    const float least = reference[x] < prediction[x] ? reference[x] : prediction[x];
    const auto rounded = static_cast<int>(least * connectivity_steps);
    // The product may have rounded up to a threshold. These two parts of it are exact.
    const bool falls_short = (least * 8 - static_cast<float>(rounded)) + least * 2 < 0;
    // The bounds only guard against a racing writer.
    out[x] = static_cast<std::uint8_t>(std::clamp(rounded - falls_short, 0, connectivity_steps));
  }
}

Index list_changes(const std::uint8_t* steps, Index end, std::int32_t* out) {
  using Bytes = xsimd::batch<std::uint8_t>;
  Index count = 0;
  for (Index x = 0; x < end; x += word_bits) {
    Word changes = bit_range(0, end - x) & ~word_where<std::uint8_t>([&](Index lane) {
                     return Bytes::load_unaligned(steps + x + lane) ==
                            Bytes::load_unaligned(steps + x + lane - 1);
                   });
    std::int32_t* next = out + count;
    count += std::popcount(changes);
    while (changes != 0) {
      for (int turn = 0; turn < 8; ++turn, changes &= changes - 1) { // Fewer branches.
        *next++ = static_cast<std::int32_t>(x + std::countr_zero(changes));
      }
    }
  }
  return count;
}

void add_connectivity_error(const Tile& tile, const Patch& reference, const Patch& prediction,
                            const Patch& connected, TileSums& sums) {
  add_chosen(tile, sums, [&](Index y, Index x) {
    const Index place = y * Tile::stride + x;
    const auto loose = [&](const Patch& matte) {
      const Floats above = Floats::load_aligned(matte.values + place) -
                           Floats::load_aligned(connected.values + place);
      return xsimd::select(above >= Floats(0.15F), above, Floats(0));
    };
    return xsimd::abs(loose(reference) - loose(prediction));
  });
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(MatteKernels, add_gradient_error, steps_of_bytes, steps_of_shares,
                         list_changes, add_connectivity_error)

} // namespace maskgauge::detail
