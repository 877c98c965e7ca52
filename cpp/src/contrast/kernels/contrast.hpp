// Counting pixels into histograms. Every input is a plain array of one side's pixels.
#pragma once

#include "contrast/kernels/pixels.hpp"

#include <array>

namespace maskgauge::detail {

using Count = std::uint32_t;

/// Bytes are counted in several tables, so that equal neighbours do not wait for each other.
inline constexpr Index byte_stripes = 8;
inline constexpr Index stripe_length = 256 + 16;
inline constexpr Index pair_values = Index{1} << 16;

/// `bins` equal bins over [low, high]. A value's bin is (value * shrink - start) * scale.
struct EqualBins {
  double low;
  double high;
  Index bins;
  double shrink;
  double start;
  double scale;
};

/// One value, or a sliver of values from `value` up.
struct GreyLevel {
  double value = 0;
  std::array<Count, 2> below{}; ///< the pixels of each side in all lower levels
};

inline constexpr int most_channels = 4;

struct ContrastKernels {
  void (*count_bytes)(const std::uint8_t* values, Index count, Count* stripes);
  /// Counts 16-bit values, or bytes two at a time. Prefetches what follows `upcoming` meanwhile.
  /// Returns every bit that is set in one of the values.
  std::uint16_t (*count_pairs)(const std::byte* values, Index count, const std::byte* upcoming,
                               Count* table);
  /// The same for a row of both sides: `tables` has that of the mask's pixels, and then the rest's.
  std::uint16_t (*count_shorts_by_mask)(const std::byte* values, Index count, const WordRow& mask,
                                        Count* tables);
  /// Adds a table of byte pairs to the first stripe, and clears it.
  void (*fold_pairs)(Count* table, Count* stripes);
  /// Does LevelList::take, from the entry that ends the list so far. Returns how many it added.
  Index (*take_levels)(Count* inside, Count* outside, Index length, int first_value,
                       GreyLevel* out);
  /// codes = codes * bins + the value's bin. A value out of range makes its code `spare` for good.
  void (*encode)(const double* values, Index count, const EqualBins& bins, std::int32_t spare,
                 std::int32_t* codes);
  void (*count_codes)(const std::int32_t* codes, Index count, Count* table);
  void (*subtract)(const Count* part, Index length, Count* whole);
  /// Counts colours of 3 or 4 bytes by the sum of each channel's entry in `parts`, up to `spare`.
  /// `parts` has 256 entries for each channel, the last channel first.
  void (*count_by_parts)(const std::uint8_t* colours, Index count, int channels,
                         const std::int32_t* parts, std::int32_t spare, const std::byte* upcoming,
                         Count* table);
};

} // namespace maskgauge::detail
