// The connectivity error of Rhemann et al. (2009), as the matting kits compute it.
//
// At each of ten thresholds, the pixels that both mattes reach have a largest 4-connected
// component. A pixel is connected up to the last threshold before it first falls out of that one,
// and its opacity above that level is loose. The error sums the differences in loose opacity.
// One pass finds the runs of all thresholds, so the cost follows the length of the contours.
#pragma once

#include "families/soft/kernels/matte.hpp"
#include "masks/levels.hpp"
#include "masks/row_runs.hpp"

#include <vector>

namespace maskgauge::detail {

class Connectivity {
public:
  /// The sum over `pixels`, for mattes whose ranges have been checked.
  double error(Levels& reference, Levels& prediction, const Bitmap& pixels);

private:
  [[nodiscard]] std::uint8_t* steps_of(Index y) const {
    return steps_.data() + word_bits + y * stride_;
  }
  void find_runs(Levels& reference, Levels& prediction);

  /// Lowers the steps of the pixels outside the largest component to `step`.
  void detach(const RowRuns& runs, std::uint8_t step);

  /// For each pixel, the number of thresholds that it is connected through. A zero ends each row.
  Buffer<std::uint8_t> steps_;
  Index stride_ = 0;
  std::array<RowRuns, connectivity_steps> runs_; ///< of each threshold
  Buffer<std::int32_t> changes_;
  DisjointSets components_;
  std::vector<std::int32_t> areas_;
};

} // namespace maskgauge::detail
