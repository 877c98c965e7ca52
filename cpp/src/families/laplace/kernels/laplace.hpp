#pragma once

#include <maskgauge/view.hpp>

namespace maskgauge::detail {

/// The conductances among `nodes` nodes, and from each to the two contours, which are the two rows
/// after the nodes'. Stored by columns, below the diagonal; what lies on or above it is ignored.
struct Conductances {
  static constexpr Index row_block = 8;
  static constexpr Index column_block = 4;

  double* values; ///< aligned for any vector, and followed by row_block readable values
  Index nodes;

  [[nodiscard]] constexpr Index rows() const { return nodes + 2; }
  [[nodiscard]] constexpr Index stride() const { return (rows() + row_block - 1) & -row_block; }
  [[nodiscard]] constexpr Index size() const {
    return stride() * ((nodes + column_block - 1) & -column_block);
  }
  [[nodiscard]] constexpr double* column(Index node) const { return values + node * stride(); }
  /// How many weights the elimination of the first `pivots` nodes gives.
  [[nodiscard]] constexpr Index weights(Index pivots) const {
    return pivots * rows() - pivots * (pivots + 1) / 2;
  }
};

/// Results are the same, bit for bit, with every instruction set.
struct LaplaceKernels {
  /// Eliminates the first `pivots` nodes, and leaves the conductances among the rest. Each pivot is
  /// a weighted mean of the rows after it: the weights are written pivot after pivot, and up to
  /// row_block values beyond them are overwritten.
  void (*eliminate)(const Conductances& matrix, Index pivots, double* weights);
  /// out[p][i] = sum over r of rows[r][i] * pairs[r][p], for p of 0 and 1. `width` is a multiple of
  /// 32.
  void (*blend)(const double* rows, Index count, Index width, const double* pairs, double* out);
  /// Widens `low` and `high` to take in `count` points, all aligned and of four coordinates.
  void (*widen)(const std::int32_t* points, Index count, std::int32_t* low, std::int32_t* high);
};

} // namespace maskgauge::detail
