// What is remembered of an object's earlier frames.
#pragma once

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

} // namespace maskgauge::detail
