// The translation that best lays a predicted shape on a measured one.
#pragma once

#include "tracking/shape_filter/motion.hpp"

#include <optional>
#include <vector>

namespace maskgauge::detail {

/// The mean position of the pixels; zero if there is none.
Vector2 centroid(const Bitmap& mask);

/// The last state, seen through the predicted motion.
struct Prediction {
  Moved log_odds;
  /// The cells along the contour that stay in the frame.
  std::vector<Cell> contour;
  Bitmap mask;
};

/// How far `predicted` must move, or nothing if `measured` shows no sign of it nearby. The search
/// starts from no move, and from `stop`: the move that undoes the predicted motion.
std::optional<Vector2> register_nearby(const Prediction& predicted, const Shape& measured,
                                       Vector2 stop, std::vector<FlowSums>& scratch);
/// The move between the centroids, if it makes the two masks mostly agree.
std::optional<Vector2> register_anywhere(const Bitmap& before, const Bitmap& after);

} // namespace maskgauge::detail
