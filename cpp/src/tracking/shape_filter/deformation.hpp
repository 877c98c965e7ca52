// The deformation field: how an object's parts move, apart from the motion of the whole.
#pragma once

#include "tracking/shape_filter/field.hpp"

#include <maskgauge/shape_filter.hpp>

#include <vector>

namespace maskgauge::detail {

/// The most that a part moves in one frame. Under a cell, so that a cell of margin holds it.
inline constexpr float longest_bend = cell_side - 2;

/// A vector for each cell of a box.
class Deformation {
public:
  /// Zero on these cells.
  void clear(const Box& cells);
  /// Becomes `other`, moved by `offset`, on cells that line up with those it then has.
  void assign(const Deformation& other, const Point& offset, const Box& cells);
  /// this += k21 * error + k22 * (measured - this), all on one box. `measured` may be null.
  void correct(float k21, const Deformation& error, float k22, const Deformation* measured);

  [[nodiscard]] const Box& cells() const { return cells_; }
  [[nodiscard]] const Shift* data() const { return vectors_.data(); }
  [[nodiscard]] Shift* data() { return vectors_.data(); }
  /// The vector at a pixel; zero outside the box.
  [[nodiscard]] Shift at(Index y, Index x) const;

private:
  Box cells_;
  std::vector<Shift> vectors_;
};

/// Measures deformations, smoothed over neighbouring cells. It owns the scratch memory for that.
class FlowEstimator {
public:
  /// The flow that carries `from` onto `to`, measured on `contour` moved by `offset`, which puts it
  /// on some of `cells`. `from` first bends as the contour says, if `bending`.
  void between(const Moved& from, const Moved& to, std::span<const Cell> contour,
               const Point& offset, bool bending, const Box& cells, Deformation& out);
  /// The caller's optical flow, of shape (H, W, 2), within `mask` and less the object's `motion`.
  /// The result is on `cells`, which lie where the object has moved to.
  void from_optical(const AnyView& flow, const Bitmap& mask, Vector2 motion, const Box& cells,
                    Deformation& out);

private:
  void solve(const Box& cells, Deformation& out);

  std::vector<FlowSums> moments_;
  std::vector<FlowSums> smoothed_;
};

} // namespace maskgauge::detail
