// The translation that best lays a predicted shape on a measured one.
#pragma once

#include "field.hpp"

#include <maskgauge/shape_filter.hpp>

#include <optional>
#include <vector>

namespace maskgauge::detail {

constexpr Vector2 operator+(Vector2 first, Vector2 second) {
  return {first.x + second.x, first.y + second.y};
}
constexpr Vector2 operator-(Vector2 first, Vector2 second) {
  return {first.x - second.x, first.y - second.y};
}
constexpr Vector2 operator*(double factor, Vector2 vector) {
  return {factor * vector.x, factor * vector.y};
}
constexpr Point operator-(const Point& point) { return {-point[0], -point[1], -point[2]}; }
constexpr Vector2 to_vector(const Point& point) {
  return {static_cast<double>(point[2]), static_cast<double>(point[1])};
}
constexpr Shift to_shift(Vector2 vector) {
  return {static_cast<float>(vector.x), static_cast<float>(vector.y)};
}
Point rounded(Vector2 vector);
/// The field after `motion`, of which `offset` is the whole pixels.
Moved after_move(const Field& field, Vector2 motion, const Point& offset);

/// The mean position of the pixels; zero if there is none.
Vector2 centroid(const Bitmap& mask);

/// A shape in the two forms that registration needs.
struct Shape {
  Field log_odds;
  Bitmap mask;
};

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
