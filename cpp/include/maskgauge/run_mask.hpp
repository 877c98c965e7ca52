// A binary mask as runs down the columns: the form in which COCO and its relatives keep instances.
#pragma once

#include <maskgauge/mask.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace maskgauge {

/// Pixel (row, column) has the place column * height + row. Functions that fill a RunMask reuse
/// its memory.
struct RunMask {
  struct Run {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    bool operator==(const Run&) const = default;
  };

  Index height = 0;
  Index width = 0;
  std::vector<Run> runs{}; ///< ascending; none is empty, and no two overlap

  /// Takes a size, with no pixel set. Throws past 2^30 pixels, or 2^20 along a side.
  void reset(Index new_height, Index new_width);
  /// Restores the order of `runs` after more were appended, and joins those that meet.
  void unite_runs();
  void subtract(const RunMask& other);
  [[nodiscard]] Index area() const;
};

/// The pixels that two masks of one size share, in time linear in their runs.
Index common_pixels(const RunMask& first, const RunMask& second);

/// Reads a binary 2D mask. Errors start with `name`.
RunMask to_runs(const Mask& mask, std::string_view name = "mask");

/// One mask of several objects of this size, which may overlap and may share a label. Those with
/// the label 0 are left out. Throws if they would take more than 1 GiB.
PackedMask pack_runs(Index height, Index width, std::span<const RunMask> masks,
                     std::span<const Label> labels);

} // namespace maskgauge
