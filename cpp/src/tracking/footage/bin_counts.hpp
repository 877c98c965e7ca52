// Histograms of the squares' colours or motions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace maskgauge::detail {

class BinCounts {
public:
  explicit BinCounts(std::size_t bins = 0) : counts_(bins) {}

  void add(std::size_t bin) { ++counts_[bin]; }
  void add_all(std::span<const std::uint16_t> bins);
  /// Takes out the squares of `part`, which were counted here too.
  void remove(const BinCounts& part);
  /// Adds an earlier histogram, faded so that about 100 frames count.
  void remember(const BinCounts& earlier);
  /// Shares each count with the bins `step` before and after it. The outermost must be empty.
  void blur(std::size_t step);

  /// The share of each bin. All are zero if nothing was counted.
  [[nodiscard]] std::vector<float> shares() const;
  /// Bhattacharyya's coefficient: 1 for the same shares and 0 for no bin in common.
  [[nodiscard]] double likeness(const BinCounts& other) const;

private:
  std::vector<float> counts_;
};

/// The squares of an object, and those that it is compared with.
struct SideCounts {
  [[nodiscard]] double beta() const { return inside.likeness(outside); }

  BinCounts inside;
  BinCounts outside;
};

} // namespace maskgauge::detail
