// An even sample of a plane's pixels.
#pragma once

#include "masks/bitmap.hpp"

#include <vector>

namespace maskgauge::detail {

/// Every step-th row and column, counted from the nearer edge: so flipping or transposing the frame
/// picks the same pixels.
class Lattice {
public:
  /// The coarsest that leaves some thousands of the `count` pixels of `side`; all of them if that
  /// is few, or if the side is so thin that the lattice would miss its share.
  void fit(const Bitmap& side, Index count, const Point& size);

  [[nodiscard]] Index step() const { return step_; }
  [[nodiscard]] bool has_row(Index y) const {
    return std::min(y, height_ - 1 - y) % step_ == step_ / 2;
  }
  [[nodiscard]] Word in_column(Index column) const {
    return step_ == 1 ? all_bits : columns_[static_cast<std::size_t>(column)];
  }

private:
  Index step_ = 1;
  Index height_ = 0;
  std::vector<Word> columns_;
};

} // namespace maskgauge::detail
