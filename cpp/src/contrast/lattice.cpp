#include "contrast/lattice.hpp"

#include <cmath>

namespace maskgauge::detail {

void Lattice::fit(const Bitmap& side, Index count, double least, const Point& size) {
  height_ = size[1];
  // Odd, since interlacing, mosaics and compression have even periods.
  const auto odd_up_to = [](Index most) { return most < 3 ? 1 : (most - 1) | 1; };
  step_ = odd_up_to(static_cast<Index>(std::sqrt(static_cast<double>(count) / least)));
  while (step_ > 1 && static_cast<double>(2 * lay_out(side, size)) < least) {
    step_ = odd_up_to(step_ * 3 / 4);
  }
}

/// Returns how many of the side's pixels it picks.
Index Lattice::lay_out(const Bitmap& side, const Point& size) {
  columns_.assign(static_cast<std::size_t>(Box{{}, size}.end_column()), 0);
  for (Index near = step_ / 2; 2 * near < size[2]; near += step_) {
    for (const Index x : {near, size[2] - 1 - near}) {
      columns_[static_cast<std::size_t>(x / word_bits)] |= Word{1} << (x % word_bits);
    }
  }
  const Box& box = side.box();
  Index sampled = 0;
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    const Index end = has_row(y) ? box.end_column() : 0;
    for (Index column = box.first_column(); column < end; ++column) {
      sampled += std::popcount(*side.bits().at(0, y, column) & in_column(column));
    }
  }
  return sampled;
}

} // namespace maskgauge::detail
