#include "tracking/shape_filter/field.hpp"

#include "base/kernels/dispatch.hpp"

namespace maskgauge::detail {

Box cells_around(const Box& box, const Point& origin) {
  if (box.empty()) {
    return {};
  }
  static_assert(std::has_single_bit(static_cast<Word>(cell_side)));
  Box cells = box;
  for (std::size_t axis = 1; axis < 3; ++axis) {
    cells.begin[axis] -= (box.begin[axis] - origin[axis]) & (cell_side - 1);
    cells.end[axis] += (origin[axis] - box.end[axis]) & (cell_side - 1);
  }
  return cells;
}

std::size_t cell_count(const Box& cells) {
  return static_cast<std::size_t>(cells.volume() / (cell_side * cell_side));
}

std::size_t cell_index(const Box& cells, Index y, Index x) {
  return static_cast<std::size_t>((y - cells.begin[1]) / cell_side * (cells.length(2) / cell_side) +
                                  (x - cells.begin[2]) / cell_side);
}

void Field::allocate(const Box& window, const Box& frame) {
  window_ = {values_.reserve(window.volume()), window.length(2), window};
  in_frame_ = window & frame;
}

Plane Field::plane() const { return plane(in_frame_); }

Plane Field::plane(const Box& within) const {
  const Box box = within & in_frame_;
  return box.empty() ? Plane{} : Plane{window_.at(box.begin[1], box.begin[2]), window_.stride, box};
}

void Field::threshold(Bitmap& out) const {
  if (empty()) {
    out.clear();
    return;
  }
  out.allocate(in_frame_);
  kernels<FieldKernels>().threshold(plane(), out.writable());
  out.shrink();
}

} // namespace maskgauge::detail
