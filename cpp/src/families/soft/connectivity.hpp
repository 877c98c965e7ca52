// The connectivity error of Rhemann et al. (2009), as the matting kits compute it.
//
// At each of ten thresholds, the pixels that both mattes reach have a largest 4-connected
// component. A pixel is connected up to the last threshold before it first falls out of that one,
// and its opacity above that level is loose. The error sums the differences in loose opacity.
// One pass finds the runs of all thresholds, so the cost follows the length of the contours.
#pragma once

#include "families/soft/kernels/matte.hpp"
#include "masks/levels.hpp"

#include <vector>

namespace maskgauge::detail {

class Connectivity {
public:
  /// The sum over `pixels`, for mattes whose ranges have been checked.
  double error(Levels& reference, Levels& prediction, const Bitmap& pixels);

private:
  struct Run {
    std::int32_t begin;
    std::int32_t end;
  };
  /// The runs of one threshold, in reading order.
  struct Runs {
    std::vector<Run> runs;
    std::vector<std::int32_t> row_ends;
  };

  [[nodiscard]] std::uint8_t* steps_of(Index y) const {
    return steps_.data() + word_bits + y * stride_;
  }
  void find_runs(Levels& reference, Levels& prediction);
  /// Gives each run the index of its component's first run as its parent.
  void join(const Runs& level);
  /// Lowers the steps of the pixels outside the largest component to `step`.
  void detach(const Runs& level, std::uint8_t step);

  /// For each pixel, the number of thresholds that it is connected through. A zero ends each row.
  Buffer<std::uint8_t> steps_;
  Index stride_ = 0;
  std::array<Runs, connectivity_steps> levels_;
  Buffer<std::int32_t> changes_;
  std::vector<std::int32_t> parents_;
  std::vector<std::int32_t> areas_;
};

} // namespace maskgauge::detail
