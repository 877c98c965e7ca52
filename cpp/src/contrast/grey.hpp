// The levels of a grey image, with their pixels on each side.
#pragma once

#include "contrast/equal_bins.hpp"

namespace maskgauge::detail {

/// One value, or a sliver of values from `value` up, with its pixels on each side.
struct GreyLevel {
  double value;
  std::array<Count, 2> counts;
};

/// Finds the levels in use, ascending. Its tables are all zero between calls that return.
class GreyLevels {
public:
  /// Whether each value gets its own level: so for integers of up to 16 bits.
  static bool is_exact(ElementType type) {
    return type.kind != NumberKind::floating && type.bytes <= 2;
  }
  std::span<const GreyLevel> find(Sides& sides, const ContrastOptions& options);
  /// The greatest value that was found.
  [[nodiscard]] double top() const { return top_; }

private:
  void count_bytes(Sides& sides);
  void count_shorts(Sides& sides);
  void count_slivers(Sides& sides, double low, double high, int& passes_left);
  void reserve_pairs(const Sides& sides);
  void add_level(double value, Count inside, Count outside);

  std::vector<GreyLevel> levels_;
  double top_ = 0;
  Tallies tallies_;
  Tallies pairs_;
  Buffer<std::int32_t> used_;
  std::size_t pair_workers_ = 0;
};

} // namespace maskgauge::detail
