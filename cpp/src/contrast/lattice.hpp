// An even sample of a plane's pixels.
#pragma once

#include "masks/bitmap.hpp"

#include <vector>

namespace maskgauge::detail {

/// Every step-th row and column, counted from the nearer edge: so flipping or transposing the frame
/// picks the same pixels.
class Lattice {
public:
  /// The coarsest that should leave `least` of the `count` pixels of `side`, and does leave half
  /// of that: a thin side may lie between its lines.
  void fit(const Bitmap& side, Index count, double least, const Point& size);

  [[nodiscard]] Index step() const { return step_; }
  [[nodiscard]] bool has_row(Index y) const {
    return std::min(y, height_ - 1 - y) % step_ == step_ / 2;
  }
  [[nodiscard]] Word in_column(Index column) const {
    return step_ == 1 ? all_bits : columns_[static_cast<std::size_t>(column)];
  }

private:
  Index lay_out(const Bitmap& side, const Point& size);

  Index step_ = 1;
  Index height_ = 0;
  std::vector<Word> columns_;
};

} // namespace maskgauge::detail
