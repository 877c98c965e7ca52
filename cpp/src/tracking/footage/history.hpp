// What is remembered of an object's earlier frames.
#pragma once

#include "tracking/footage/picture.hpp"

namespace maskgauge::detail {

/// A mean over about the last 20 frames.
class RecentMean {
public:
  [[nodiscard]] RecentMean with(double value) const {
    RecentMean next;
    next.sum_ = memory * sum_ + value;
    next.weight_ = memory * weight_ + 1;
    return next;
  }
  /// Zero before the first value.
  [[nodiscard]] double value() const { return weight_ > 0 ? sum_ / weight_ : 0; }

private:
  static constexpr double memory = 0.95;
  double sum_ = 0;
  double weight_ = 0;
};

/// From 0 to 1, and a half at `middle`.
constexpr double saturated(double amount, double middle) { return amount / (amount + middle); }

/// A histogram of colours.
class ColourCounts {
public:
  void add(std::size_t bin) { ++counts_[bin]; }
  /// Adds an earlier histogram, faded so that about 100 frames count.
  void remember(const ColourCounts& earlier);
  /// The share of each bin. All are zero if nothing was counted.
  [[nodiscard]] std::vector<float> shares() const;
  /// Bhattacharyya's coefficient: 1 for the same colours and 0 for none in common.
  [[nodiscard]] double likeness(const ColourCounts& other) const;

private:
  std::vector<float> counts_ = std::vector<float>(colour_bins);
};

} // namespace maskgauge::detail
