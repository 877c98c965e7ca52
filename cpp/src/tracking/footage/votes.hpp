// A measurement as votes: 1 for the object, -1 for the background, and 2p - 1 for a probability p.
#pragma once

#include "tracking/footage/layer.hpp"
#include "tracking/shape_filter/observation.hpp"

namespace maskgauge::detail {

inline constexpr float background_vote = -1;

/// At the frame's own resolution, in a box that is empty if the mask is.
inline Layer votes_of(const Observation& seen, const Grid& grid) {
  if (const float* probabilities = seen.probabilities()) {
    Layer votes(seen.shape().log_odds.plane().box, background_vote);
    for_each_pixel(votes.box(), [&](Index y, Index x) {
      votes.at(y, x) = 2 * probabilities[y * grid.size[2] + x] - 1;
    });
    return votes;
  }
  Layer votes(seen.shape().mask.box(), background_vote);
  seen.shape().mask.for_each_run([&](Index /*z*/, Index y, Index begin, Index end) {
    std::fill_n(&votes.at(y, begin), end - begin, 1.F);
  });
  return votes;
}

} // namespace maskgauge::detail
