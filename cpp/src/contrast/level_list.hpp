// The levels of brightness that are in use, with their pixels on each side.
#pragma once

#include "contrast/kernels/contrast.hpp"

#include <array>
#include <span>
#include <vector>

namespace maskgauge::detail {

/// Levels are added in ascending order. Memory is kept for reuse.
class LevelList {
public:
  void clear() { size_ = 0; }
  void add(double value, Count inside, Count outside);
  /// Adds the levels in use from two tables, whose first entries stand for `first_value`, and
  /// leaves the tables zero. They are read in whole blocks of 64.
  void take(Count* inside, Count* outside, Index length, int first_value);
  void keep_within(double low, double high);

  [[nodiscard]] Index size() const { return size_; }
  /// The levels, and then one more entry that has all pixels below it.
  [[nodiscard]] std::span<const GreyLevel> entries() const {
    return std::span(entries_).first(static_cast<std::size_t>(size_) + 1);
  }
  [[nodiscard]] double value(Index level) const { return entries_.data()[level].value; }
  /// The range of levels whose values lie from `low` to `high`.
  [[nodiscard]] std::array<Index, 2> within(double low, double high) const;
  /// The pixels of each side in a range of levels.
  [[nodiscard]] std::array<Count, 2> counts(Index begin, Index end) const {
    const auto& first = entries_.data()[begin].below;
    const auto& last = entries_.data()[end].below;
    return {last[0] - first[0], last[1] - first[1]};
  }

private:
  /// Returns the entry that ends the list.
  GreyLevel* make_room(Index more);

  std::vector<GreyLevel> entries_{1};
  Index size_ = 0;
};

} // namespace maskgauge::detail
