// The shape filter's per-pixel work, on fields of log-odds.
#pragma once

#include "base/box.hpp"

#include <span>

namespace maskgauge::detail {

/// Log-odds are clipped to this either way, and there they stand for certainty.
inline constexpr float certain = 8;
/// The deformation field has one vector for each square cell of this side.
inline constexpr Index cell_side = 8;

/// Floats in a box of one slice. Reads beyond the box give the nearest value within it.
struct Plane {
  float* first = nullptr;
  Index stride = 0;
  Box box;

  [[nodiscard]] float* at(Index y, Index x) const {
    return first + (y - box.begin[1]) * stride + (x - box.begin[2]);
  }
};

struct Shift {
  float x = 0;
  float y = 0;
};

/// Weighted sums over a cell, of a field's gradient (x, y) and of its change d to another field.
struct FlowSums {
  float xx = 0;
  float xy = 0;
  float yy = 0;
  float xd = 0;
  float yd = 0;

  FlowSums operator+(const FlowSums& other) const {
    return {xx + other.xx, xy + other.xy, yy + other.yy, xd + other.xd, yd + other.yd};
  }
  FlowSums operator*(float factor) const {
    return {xx * factor, xy * factor, yy * factor, xd * factor, yd * factor};
  }
  /// The move that best explains the change, by least squares (Lucas and Kanade, 1981). It is
  /// damped by a little of the gradient, since a straight contour says nothing of motion along
  /// itself, and by `epsilon`, for where there is no contour.
  [[nodiscard]] Shift flow(float epsilon) const {
    const float damping = 0.03F * (xx + yy) + epsilon;
    const float scale = 1 / ((xx + damping) * (yy + damping) - xy * xy);
    return {scale * (xy * yd - (yy + damping) * xd), scale * (xy * xd - (xx + damping) * yd)};
  }
};

/// A plane as it reads after a move by `offset` and then by `shift`.
struct Moved {
  Plane plane;
  Point offset{};
  Shift shift{};
};

/// A cell by its first pixel before a move, and how it moves beyond that.
struct Cell {
  Index y = 0;
  Index x = 0;
  Shift bend{};
};

/// What a cell of log-odds holds, as flags.
enum Holds : std::uint8_t { holds_inside = 1, holds_outside = 2, holds_possible = 4 };

struct FieldKernels {
  /// Writes the weighted mean of `state`, with each cell's `bend`, and of `measured`, whose shift
  /// is zero. Either may be null. `out` is one row of cells; `bend` and `holds` have an element for
  /// each.
  void (*blend)(const Moved* state, const Shift* bend, const Moved* measured, float gain,
                const Plane& out, std::uint8_t* holds);
  /// Writes the pixels above zero. The field spans the box of `out`, in some of its rows.
  void (*threshold)(const Plane& field, const BitsOf<Word>& out);
  /// The same for the field after its move, on the given cells alone.
  void (*threshold_cells)(const Moved& field, std::span<const Cell> cells, const BitsOf<Word>& out);
  /// Compares two fields on each cell. The cells move by `offset`; only `from` has a shift, and
  /// bends if `bending`. A pixel counts for less as `from` grows certain.
  void (*compare)(const Moved& from, const Moved& to, std::span<const Cell> cells,
                  const Point& offset, bool bending, FlowSums* out);
  /// How many pixels p of `mask` have p + offset in `other`.
  Index (*overlap)(const Bits& mask, const Point& offset, const Bits& other);
};

} // namespace maskgauge::detail
