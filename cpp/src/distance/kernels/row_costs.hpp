// The first pass of the distance transform: squared distances along x, straight from the targets'
// bits. Only kernels/nearest.cpp includes this.
#pragma once

#include "distance/kernels/envelope.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

struct DistanceTables {
  constexpr DistanceTables() {
    for (int count = 0; count <= word_bits; ++count) {
      past_zeros[count] = count < word_bits ? static_cast<float>(count + 1) : infinity;
    }
    for (int position = 0; position < 24; ++position) {
      to_byte[0][position] = infinity;
      for (int byte = 1; byte < 256; ++byte) {
        const int apart = position - 8 - std::countr_zero(static_cast<unsigned>(byte));
        to_byte[byte][position] = std::min(static_cast<float>(apart < 0 ? -apart : apart),
                                           to_byte[byte & (byte - 1)][position]);
      }
    }
  }
  /// The distance to the set bit behind so many zeros; a whole word of zeros has none.
  float past_zeros[word_bits + 1] = {};
  /// The distance to a byte's nearest set bit, from 8 positions before the byte to 8 after it.
  float to_byte[256][24] = {};
};
constexpr DistanceTables tables;

/// A word of targets, with the distances from its two ends to the nearest targets beyond them.
struct Row {
  Word word;
  float left;
  float right;
};

/// The targets' rows by column, slice and y, with a column more on each side, and y in whole
/// groups.
struct RowIndex {
  RowIndex(const Bits& bits, const Extent& along_y, std::byte* memory)
      : targets(bits), rows(reinterpret_cast<Row*>(memory)), per_slice(along_y.candidates()),
        per_column(bits.box.length(0) * per_slice),
        columns(bits.box.end_column() - bits.box.first_column() + 2),
        padding(bits.box.begin[1] - along_y.origin - along_y.first_candidate()) {}

  void build() const {
    const Box box = targets.box;
    const Index last = columns - 1;
    const Index step = per_column;
    const Index word_step = box.length(0) * box.length(1);
    for (Index z = box.begin[0]; z < box.end[0]; ++z) {
      const Word* words = targets.at(z, box.begin[1], box.first_column());
      for (Index y = -padding; y < per_slice - padding; ++y) {
        Row* row = rows + (z - box.begin[0]) * per_slice + padding + y;
        const bool exists = y >= 0 && y < box.length(1);
        float left = infinity;
        for (Index column = 1; column < last; ++column) {
          const Word word = exists ? words[(column - 1) * word_step + y] : 0;
          row[column * step].word = word;
          row[column * step].left = left;
          left = std::min(tables.past_zeros[std::countl_zero(word)], left + word_bits);
        }
        row[last * step] = {0, left, infinity};
        float right = infinity;
        for (Index column = last - 1; column > 0; --column) {
          row[column * step].right = right;
          right = std::min(tables.past_zeros[std::countr_zero(row[column * step].word)],
                           right + word_bits);
        }
        row[0] = {0, infinity, right};
      }
    }
  }

  Bits targets;
  Row* rows;
  Index per_slice;
  Index per_column;
  Index columns;
  Index padding; ///< the rows before the targets' first
};

/// Squared distances along x in one slice of a strip, computed when a group is first asked for.
class RowCosts {
public:
  RowCosts(const RowIndex& index, Index slice, Index x, float step, Index first_group,
           Floats* costs, bool* has_costs)
      : costs_(costs), has_costs_(has_costs), first_group_(first_group),
        shift_(static_cast<int>(x & 63)), step_(step) {
    const Index origin = index.targets.box.first_column() - 1;
    const Index column = std::clamp((x >> 6) - origin, Index{0}, index.columns - 1);
    rows_ = index.rows + column * index.per_column + slice * index.per_slice;
    offset_ = static_cast<float>(x - (origin + column) * word_bits);
    std::memset(has_costs_, 0, static_cast<std::size_t>(index.per_slice / group_size));
  }

  XSIMD_INLINE const Floats* operator()(Index group) const {
    const Index index = group - first_group_;
    if (!has_costs_[index]) {
      has_costs_[index] = true;
      compute(rows_ + index * group_size, costs_ + index * group_size);
    }
    return costs_ + index * group_size;
  }

private:
  XSIMD_INLINE void compute(const Row* rows, Floats* costs) const {
    alignas(64) static constexpr float positions[] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                      8, 9, 10, 11, 12, 13, 14, 15};
    const Floats from_first = Floats::load_aligned(positions);
    const Floats from_last = Floats(lanes - 1) - from_first;
    const Floats from_left = from_first + offset_;
    const Floats from_right = Floats(word_bits - 1) - from_left;
    const Floats step(step_);
    const int shift = shift_;
    const bool any_target = (rows[0].word | rows[1].word | rows[2].word | rows[3].word) != 0;

    for (Index member = 0; member < group_size; ++member) {
      const Row row = rows[member];
      Floats distance = xsimd::min(from_left + row.left, from_right + row.right);
      if (any_target) {
        const Word own = row.word >> shift;
        const float left = tables.past_zeros[std::countl_zero(row.word << (63 - shift) << 1)];
        const float right = tables.past_zeros[std::countr_zero(own >> lanes)];
        distance = xsimd::min(distance, xsimd::min(from_first + left, from_last + right));
        for (Index bit = 0; bit < lanes; bit += 8) {
          const float* to_byte = tables.to_byte[(own & all_lanes) >> bit & 255];
          distance = xsimd::min(distance, Floats::load_unaligned(to_byte + 8 - bit));
        }
      }
      distance *= step;
      costs[member] = distance * distance;
    }
  }

  const Row* rows_;
  Floats* costs_;
  bool* has_costs_;
  Index first_group_;
  int shift_;
  float step_;
  float offset_; ///< of the first lane from the start of its rows' words
};

} // namespace
} // namespace maskgauge::detail
