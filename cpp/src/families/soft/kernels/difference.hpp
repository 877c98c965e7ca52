// The differences of two mattes, kept only for the blocks of 64 pixels in which they have any.
#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// A block's row within a stripe of rows, and then its column, so that ids ascend in reading order.
using BlockId = std::uint32_t;
inline constexpr int block_column_bits = 24;
inline constexpr Index most_stripe_rows = 256;

constexpr Index row_of(BlockId id) { return id >> block_column_bits; }
constexpr Index column_of(BlockId id) { return id & ((1U << block_column_bits) - 1); }

/// Some rows of both mattes, at least 64 elements of which can be read. Strides count elements.
template <class Level> struct Stripe {
  const Level* reference;
  const Level* prediction;
  Index reference_stride;
  Index prediction_stride;
  Index width;
  Index first_row; ///< for the ids
  Index rows;
};

/// Blocks with 64 differences each.
template <class Difference> struct Blocks {
  const BlockId* ids;
  const Difference* differences;
  Index count;
};

/// The words of a bitmap from a stripe's first row on, with the step from column to column.
struct StripeWords {
  const Word* first = nullptr; ///< null stands for all pixels
  Index step = 0;
};

struct DifferenceSums {
  double absolute = 0;
  double squared = 0;
};

template <class Level, class Difference> struct DifferenceKernelsOf {
  /// Writes the blocks in which the mattes differ, and returns how many. Unless `differs` is null,
  /// it gets the stripe's words, column by column. `ids` needs room for one more than all.
  Index (*subtract)(const Stripe<Level>& stripe, BlockId* ids, Difference* differences,
                    Word* differs, Index step);
  /// Adds the chosen pixels of `now` less `before`.
  void (*add_change)(const Blocks<Difference>& now, const Blocks<Difference>& before,
                     const StripeWords& chosen, DifferenceSums& sums);
};

struct DifferenceKernels {
  DifferenceKernelsOf<std::uint8_t, std::int16_t> bytes;
  DifferenceKernelsOf<float, float> floats;
};

} // namespace maskgauge::detail
