// Log-odds on an object's neighbourhood.
#pragma once

#include "masks/bitmap.hpp"
#include "tracking/shape_filter/kernels/field.hpp"

namespace maskgauge::detail {

constexpr bool covers(const Box& box, Index y, Index x) {
  return y >= box.begin[1] && y < box.end[1] && x >= box.begin[2] && x < box.end[2];
}

/// The smallest box around `box` whose sides are a whole number of cells from `origin`.
Box cells_around(const Box& box, const Point& origin);

std::size_t cell_count(const Box& cells);
/// The cell of a pixel within the box, counted in row-major order.
std::size_t cell_index(const Box& cells, Index y, Index x);

/// A float for each pixel of a window. The window's rim is certain background, except along the
/// frame's edge; so reads beyond it, which repeat the rim, need no other case.
class Field {
public:
  /// Takes a new window, which may overhang the frame, with undefined contents.
  void allocate(const Box& window, const Box& frame);
  [[nodiscard]] bool empty() const { return in_frame_.empty(); }
  /// All of the window.
  [[nodiscard]] const Plane& window() const { return window_; }
  /// The part of the window that lies in the frame.
  [[nodiscard]] Plane plane() const;
  /// The same, within a box.
  [[nodiscard]] Plane plane(const Box& within) const;
  /// Writes the pixels whose log-odds are above zero.
  void threshold(Bitmap& out) const;

private:
  Buffer<float> values_;
  Plane window_;
  Box in_frame_;
};

/// A shape in the two forms that the filter needs.
struct Shape {
  Field log_odds;
  Bitmap mask;
};

} // namespace maskgauge::detail
