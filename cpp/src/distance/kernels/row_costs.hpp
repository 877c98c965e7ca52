// The first pass of the distance transform: squared distances along x, straight from the targets'
// bits. Only kernels/nearest.cpp includes this.
#pragma once

#include "distance/kernels/envelope.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

/// Stands for the distance to no target. It stays at 2^31 or above when a frame's width is taken
/// off.
constexpr std::uint32_t no_target = 3U << 30;

/// The distance to the set bit behind so many zeros; a whole word of zeros has none.
struct PastZeros {
  constexpr PastZeros() {
    for (std::uint32_t count = 0; count <= word_bits; ++count) {
      distances[count] = count < word_bits ? count + 1 : no_target;
    }
  }
  constexpr std::uint32_t operator[](int count) const { return distances[count]; }
  std::uint32_t distances[word_bits + 1] = {};
};
constexpr PastZeros past_zeros;

/// For each lane of a vector that holds a byte of targets, the distance to the nearest of those.
template <class In> struct LaneTables {
  using Number = typename In::Number;
  static constexpr int before = std::max<int>(In::width - 8, 0);
  static constexpr int length = before + In::width;

  constexpr LaneTables() {
    for (int position = 0; position < length; ++position) {
      to_byte[0][position] = In::farthest;
      for (int byte = 1; byte < 256; ++byte) {
        const int apart = position - before - std::countr_zero(static_cast<unsigned>(byte));
        to_byte[byte][position] = std::min(static_cast<Number>(apart < 0 ? -apart : apart),
                                           to_byte[byte & (byte - 1)][position]);
      }
    }
    for (int lane = 0; lane < In::width; ++lane) {
      from_first[lane] = from_last[In::width - 1 - lane] = static_cast<Number>(lane);
    }
  }
  alignas(64) Number to_byte[256][length] = {}; ///< the byte starts at position `before`
  Number from_first[In::width] = {};
  Number from_last[In::width] = {};
};
template <class In> constexpr LaneTables<In> lane_tables;

/// A word of targets, with the distances from its two ends to the nearest targets beyond them.
struct Row {
  Word word;
  std::uint32_t left;
  std::uint32_t right;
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
        std::uint32_t left = no_target;
        for (Index column = 1; column < last; ++column) {
          const Word word = exists ? words[(column - 1) * word_step + y] : 0;
          row[column * step].word = word;
          row[column * step].left = left;
          left = std::min<std::uint32_t>(past_zeros[std::countl_zero(word)], left + word_bits);
        }
        row[last * step] = {0, left, no_target};
        std::uint32_t right = no_target;
        for (Index column = last - 1; column > 0; --column) {
          row[column * step].right = right;
          right = std::min<std::uint32_t>(past_zeros[std::countr_zero(row[column * step].word)],
                                          right + word_bits);
        }
        row[0] = {0, no_target, right};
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
template <class In> class RowCosts {
  using Number = typename In::Number;
  using Vector = typename In::Vector;

public:
  RowCosts(const RowIndex& index, Index slice, Index x, float step, Index first_group,
           Vector* costs, bool* has_costs)
      : costs_(costs), has_costs_(has_costs), first_group_(first_group),
        shift_(static_cast<int>(x & 63)), step_(step) {
    const Index origin = index.targets.box.first_column() - 1;
    const Index column = std::clamp((x >> 6) - origin, Index{0}, index.columns - 1);
    rows_ = index.rows + column * index.per_column + slice * index.per_slice;
    const Index offset = x - (origin + column) * word_bits;
    after_start_ = offset;
    before_end_ = word_bits - In::width - offset;
    std::memset(has_costs_, 0, static_cast<std::size_t>(index.per_slice / group_size));
  }

  XSIMD_INLINE const Vector* operator()(Index group) const {
    const Index index = group - first_group_;
    if (!has_costs_[index]) {
      has_costs_[index] = true;
      compute(rows_ + index * group_size, costs_ + index * group_size);
    }
    return costs_ + index * group_size;
  }

private:
  static Vector spread(Index distance) {
    if constexpr (std::is_same_v<Number, float>) {
      static constexpr float beyond[] = {0, infinity, infinity};
      return {static_cast<float>(distance) + beyond[distance >> 31]};
    } else {
      return {static_cast<Number>(std::min<Index>(distance, In::farthest))};
    }
  }

  XSIMD_INLINE void compute(const Row* rows, Vector* costs) const {
    const auto& tables = lane_tables<In>;
    const Vector from_first = Vector::load_unaligned(tables.from_first);
    const Vector from_last = Vector::load_unaligned(tables.from_last);
    const int shift = shift_;
    const bool any_target = (rows[0].word | rows[1].word | rows[2].word | rows[3].word) != 0;

    for (Index member = 0; member < group_size; ++member) {
      const Row row = rows[member];
      Index left = row.left + after_start_;
      Index right = row.right + before_end_;
      Vector distance(In::farthest);
      if (any_target) {
        const Word own = row.word >> shift;
        left = std::min<Index>(left, past_zeros[std::countl_zero(row.word << (63 - shift) << 1)]);
        right = std::min<Index>(right, past_zeros[std::countr_zero(own >> In::width)]);
        for (Index bit = 0; bit < In::width; bit += 8) {
          const Number* to_byte = tables.to_byte[(own & bit_range(0, In::width)) >> bit & 255];
          distance = xsimd::min(distance, Vector::load_unaligned(to_byte + tables.before - bit));
        }
      }
      distance =
          xsimd::min(distance, xsimd::min(from_first + spread(left), from_last + spread(right)));
      if constexpr (std::is_same_v<Number, float>) {
        distance *= step_;
      }
      costs[member] = distance * distance;
    }
  }

  const Row* rows_;
  Vector* costs_;
  bool* has_costs_;
  Index first_group_;
  int shift_;
  float step_;
  Index after_start_; ///< of the first lane, from the start of its rows' words
  Index before_end_;  ///< of the last lane, from their end
};

} // namespace
} // namespace maskgauge::detail
