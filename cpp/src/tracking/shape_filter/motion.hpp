// Arithmetic on moves, and their split into whole pixels and a fraction.
#pragma once

#include "tracking/shape_filter/field.hpp"

#include <maskgauge/shape_filter.hpp>

#include <cmath>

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

constexpr Vector2 to_vector(const Point& point) {
  return {static_cast<double>(point[2]), static_cast<double>(point[1])};
}
constexpr Shift to_shift(Vector2 vector) {
  return {static_cast<float>(vector.x), static_cast<float>(vector.y)};
}
inline Point rounded(Vector2 vector) { return {0, std::llround(vector.y), std::llround(vector.x)}; }
/// The field after `motion`, of which `offset` is the whole pixels.
inline Moved after_move(const Field& field, Vector2 motion, const Point& offset) {
  return {field.plane(), offset, to_shift(motion - to_vector(offset))};
}

} // namespace maskgauge::detail
