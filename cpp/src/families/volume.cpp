#include <maskgauge/volume.hpp>

#include "base/ratios.hpp"
#include "scoring/pair.hpp"

namespace maskgauge::detail {

template <> void check(const Volume& /*family*/) {}

template <> VolumeScores measure(const Volume& /*family*/, Pair& pair) {
  const Grid& grid = pair.grid();
  double voxel = 1;
  for (std::size_t axis = grid.first_axis(); axis < 3; ++axis) {
    voxel *= grid.step[axis] * grid.unit;
  }
  const auto [tp, fp, fn, tn] = pair.counts();
  const Index difference = std::max(fp, fn) - std::min(fp, fn);
  return {.reference_volume = static_cast<double>(tp + fn) * voxel,
          .prediction_volume = static_cast<double>(tp + fp) * voxel,
          .volume_difference = static_cast<double>(difference) * voxel,
          .volume_similarity = 1 - ratio(difference, 2 * tp + fp + fn, 0)};
}

} // namespace maskgauge::detail
