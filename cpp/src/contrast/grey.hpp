// The levels of a grey image, with their pixels on each side.
#pragma once

#include "contrast/equal_bins.hpp"
#include "contrast/level_list.hpp"

namespace maskgauge::detail {

/// Finds the levels in use, ascending. Its tables are all zero between calls that return.
class GreyLevels {
public:
  /// Whether each value gets its own level: so for integers of up to 16 bits.
  static bool is_exact(ElementType type) {
    return type.kind != NumberKind::floating && type.bytes <= 2;
  }
  const LevelList& find(Sides& sides, const ContrastOptions& options);
  /// The greatest value that was found.
  [[nodiscard]] double top() const { return top_; }

private:
  void count_bytes(Sides& sides);
  void count_shorts(Sides& sides);
  void count_slivers(Sides& sides, double low, double high, int& passes_left);
  void reserve_pairs(const Sides& sides);
  /// Takes the levels from tables that have `length` entries, and none in use past `last`.
  void take(ElementType type, Count* inside, Count* outside, Index length, Index last);

  LevelList levels_;
  double top_ = 0;
  Tallies tallies_;
  Tallies pairs_;
  std::size_t pair_workers_ = 0;
};

} // namespace maskgauge::detail
