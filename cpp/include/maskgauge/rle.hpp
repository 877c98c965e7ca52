// COCO's run-length encoding to masks, with no dense image. Runs go down the columns and alternate
// between background and object, background first. Bad input throws std::invalid_argument.
#pragma once

#include <maskgauge/packed_mask.hpp>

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

} // namespace maskgauge
