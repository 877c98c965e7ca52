// The one distance engine: exact distances from chosen pixels to the nearest of a set of targets.
#pragma once

#include "base/grid.hpp"
#include "distance/kernels/nearest.hpp"
#include "masks/bitmap.hpp"

#include <span>
#include <vector>

namespace maskgauge::detail {

/// A float for each pixel of a box. Only the pixels that were written mean anything.
class DistanceMap {
public:
  /// Row by row.
  void allocate(const Box& box);
  /// Column by column, with a spare column on each side. A thin band then touches few pages.
  void allocate_by_columns(const Box& box);
  [[nodiscard]] const FloatWindow& window() const { return window_; }
  [[nodiscard]] float at(Index z, Index y, Index x) const { return *window_.at(z, y, x); }

private:
  Buffer<float> values_;
  FloatWindow window_;
};

/// A signed distance outside a mask, times `scale`. Inside, the scale is negated.
inline DistanceForm outside_form(double scale) {
  return {.scale = static_cast<float>(scale), .offset = static_cast<float>(-scale / 2)};
}

/// Distances are in the grid's unit, and infinite if there is no target. Cost follows the tiles of
/// 8 rows by one vector that hold a query. Results do not depend on the threads.
class Nearest {
public:
  void prepare(const Grid& grid, int threads);

  /// Writes form(distance) at each query pixel, and leaves the others alone. `out` covers them all.
  void write(const Bitmap& targets, const Bitmap& queries, const FloatWindow& out,
             const DistanceForm& form = {}) {
    write_where(targets, queries.bits(), out, form);
  }
  /// The same for every pixel of the window.
  void write_all(const Bitmap& targets, const FloatWindow& out, const DistanceForm& form = {}) {
    write_where(targets, {nullptr, out.box}, out, form);
  }
  /// Writes the signed distance of `mask`, times `scale`, at each query pixel.
  void write_signed(const Bitmap& mask, const Bitmap& queries, const FloatWindow& out,
                    double scale = 1);
  /// Sets in `out`, whose box holds them, the queries that are nearer to a target than to any
  /// rival.
  void mark_nearer(const Bitmap& targets, const Bitmap& rivals, const Bitmap& queries, Bitmap& out);
  /// Writes each query's squared distance, in the order in which the bitmap stores them: by column
  /// of 64 pixels, then by z, y and x. `out` has queries.count() elements.
  void gather(const Bitmap& targets, const Bitmap& queries, float* out);
  /// The sum of the queries' distances. It also gathers `kept`, a part of them in the same box.
  double sum(const Bitmap& targets, const Bitmap& queries, const Bitmap& kept, float* out);

  /// The pixels outside `mask` that can be nearest to one inside it. Valid until the next call.
  const Bitmap& surroundings(const Bitmap& mask);

private:
  const float* squares(std::size_t axis);
  void write_where(const Bitmap& targets, const Bits& queries, const FloatWindow& out,
                   const DistanceForm& form);
  template <class Task>
  void for_each_column(const Bitmap& targets, const Bits& queries, Task task, bool gathers = false);
  void find_column_starts(const Bitmap& gathered);

  Grid grid_;
  int threads_ = 1;
  std::array<Buffer<float>, 2> squares_;
  std::array<Index, 2> squares_reach_{};
  Buffer<std::byte> index_;
  std::vector<Buffer<std::byte>> scratch_;
  std::vector<double> column_sums_;
  std::vector<Index> column_starts_;
  Bitmap surroundings_;
  Bitmap part_;
  DistanceMap to_rivals_;
};

} // namespace maskgauge::detail
