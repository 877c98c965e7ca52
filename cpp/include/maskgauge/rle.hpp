// COCO's run lengths and polygons to masks, with no dense image. Runs go down the columns and
// alternate between background and object, background first. Bad input throws
// std::invalid_argument.
#pragma once

#include <maskgauge/run_mask.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace maskgauge {

/// The run lengths in a compressed `counts` string.
std::vector<Index> parse_rle_counts(std::string_view text);

struct RleObject {
  Label label = 1;
  std::vector<Index> counts{}; ///< must add up to height times width
};

/// One mask of all the objects, which may overlap and may share a label. The size may be at most
/// 2^30 pixels, and 2^20 along a side.
PackedMask decode_rle(Index height, Index width, std::span<const RleObject> objects);

/// Each of these fills a mask whose size has been set by `reset`.
void read_rle(std::span<const Index> counts, RunMask& out);
void read_rle(std::string_view compressed_counts, RunMask& out);

/// Adds a polygon (x, y, x, y, ...) with exactly the pixels that COCO's kit gives it, in time that
/// follows the columns which its edges cross. It may leave the frame, by up to 2^24 pixels.
void draw_polygon(std::span<const double> corners, RunMask& out);

/// Reads the JSON text of a COCO `segmentation`: an RLE of either form, polygons, or null. An RLE
/// must have the size of `out`, or gives it one if it has no pixels.
void read_segmentation(std::string_view json, RunMask& out);

} // namespace maskgauge
