// The pixel count of each pair of labels in one frame: what per-label overlap, confusion matrices
// and every matching of objects are computed from.
#pragma once

#include <maskgauge/mask.hpp>

#include <optional>
#include <span>
#include <vector>

namespace maskgauge {

/// A sparse table, whose rows are the reference's non-zero labels and whose columns are the
/// prediction's. Void pixels are in no count but `on_void`.
struct OverlapTable {
  struct Object {
    Label label = 0;
    Index area = 0;    ///< its scored pixels; zero if it lies wholly on void
    Index on_void = 0; ///< its other pixels
    bool operator==(const Object&) const = default;
  };
  struct Cell {
    std::uint32_t row = 0;    ///< a place in `reference`
    std::uint32_t column = 0; ///< a place in `prediction`
    Index pixels = 0;
    bool operator==(const Cell&) const = default;
  };

  std::vector<Object> reference;  ///< by ascending label, without the ignored values
  std::vector<Object> prediction; ///< by ascending label
  std::vector<Cell> cells;        ///< the pairs that share a scored pixel, by row and then column
  Index scored = 0;               ///< the frame's pixels that are not void
  /// Whether two objects of one side share a pixel, as those of a PackedMask can.
  bool reference_overlaps = false;
  bool prediction_overlaps = false;

  [[nodiscard]] double iou(const Cell& cell) const {
    const Index either = reference[cell.row].area + prediction[cell.column].area - cell.pixels;
    return static_cast<double>(cell.pixels) / static_cast<double>(either);
  }
  [[nodiscard]] double dice(const Cell& cell) const {
    const Index both = reference[cell.row].area + prediction[cell.column].area;
    return static_cast<double>(2 * cell.pixels) / static_cast<double>(both);
  }
  bool operator==(const OverlapTable&) const = default;
};

/// Counts exactly. A pixel is void where the reference holds a value of `ignore`, among which zero
/// may be, or where the binary mask `valid` is zero. The objects of a PackedMask may overlap; such
/// a pixel counts for each of them.
///
/// Two views are read once, by up to `threads` threads. PackedMasks are compared 64 pixels at a
/// time. Memory follows the pairs that overlap, never the product of the label counts. Throws
/// std::invalid_argument unless the shapes agree and all scored values are whole numbers.
OverlapTable overlap_table(const Mask& reference, const Mask& prediction,
                           std::span<const Label> ignore = {},
                           const std::optional<Mask>& valid = {}, int threads = 1);

} // namespace maskgauge
