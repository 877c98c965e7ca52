// How the values of a label image lie against each other. This tells labels, which have insides,
// from blended edges and from backgrounds that are not zero.
#pragma once

#include <maskgauge/packed_mask.hpp>

#include <vector>

namespace maskgauge {

struct ValueSurvey {
  Label value = 0;
  Index area = 0;
  Index on_border = 0;    ///< pixels on the four sides of the image, or of a volume's slices
  Index sampled = 0;      ///< pixels in the lines that were looked at closely; of these:
  Index inside = 0;       ///< with four neighbours of the same value
  Index beside_zero = 0;  ///< with a neighbour that is zero
  Index beside_other = 0; ///< with a neighbour of another non-zero value
};

struct Survey {
  std::vector<ValueSurvey> values; ///< in the order of PackedMask::values()
  Index border = 0;                ///< what `on_border` would be for a value that fills the image
};

/// Looks closely at up to `lines` rows, spread over the non-zero pixels. The cost is one pass over
/// the packed mask, and one over those rows.
[[nodiscard]] Survey survey(const PackedMask& mask, Index lines);

} // namespace maskgauge
