#include "contrast/lattice.hpp"

#include <cmath>

namespace maskgauge::detail {

void Lattice::fit(const Bitmap& side, Index count, const Point& size) {
  constexpr double least_sample = 3000;
  const auto most_step = static_cast<Index>(std::sqrt(static_cast<double>(count) / least_sample));
  // Odd, since interlacing, mosaics and compression have even periods.
  step_ = size[0] > 1 || most_step < 3 ? 1 : (most_step - 1) | 1;
  height_ = size[1];
  if (step_ == 1) {
    return;
  }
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
  if (2 * sampled * step_ * step_ < count) {
    step_ = 1;
  }
}

} // namespace maskgauge::detail
