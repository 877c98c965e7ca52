// What is known of one wrong pixel.
#pragma once

#include <maskgauge/view.hpp>

#include <cmath>

namespace maskgauge::detail::laplace {

/// A pixel of a network, or one of the three things that can lie beyond a region's face.
using Id = std::uint32_t;
inline constexpr Id inner = 0; ///< inside both masks: u = 0 on the face
inline constexpr Id outer = 1; ///< outside both: u = 1 on the face
inline constexpr Id wall = 2;  ///< the frame's edge or the opposite error: no flux
inline constexpr Id first_pixel = 3;
/// Ids after the last pixel, for loops that take several at a time.
inline constexpr Id spare_pixels = 8;

/// `face ^ 1` is the opposite face, and `face / 2` is 0 along x and 1 along y.
enum Face : std::uint8_t { west, east, north, south };
inline constexpr std::size_t face_count = 4;
template <class T> using PerFace = std::array<T, face_count>;

struct Place {
  std::int32_t y;
  std::int32_t x;

  [[nodiscard]] Place beyond(std::size_t face) const {
    constexpr PerFace<std::int32_t> down{0, 0, -1, 1};
    constexpr PerFace<std::int32_t> right{-1, 1, 0, 0};
    return {y + down[face], x + right[face]};
  }
};

/// u and 1 - u. Each is built without the other, and so keeps its own precision.
struct alignas(16) Shares {
  double u = 0;
  double rest = 0;

  [[nodiscard]] double smaller() const { return std::min(u, rest); }
  void add(double weight, const Shares& other) {
    u += weight * other.u;
    rest += weight * other.rest;
  }
};

/// `value` times 2 to the power of `exponent`. Static, since kernels use it.
static inline double shifted(double value, Index exponent) {
  constexpr Index far = 4096;
  const Index within = exponent < -far ? -far : exponent > far ? far : exponent;
  return exponent == 0 ? value : std::ldexp(value, static_cast<int>(within));
}

/// How the trajectories pass a pixel.
struct Flow {
  /// Each face's part of the flux, positive where u is higher beyond it. Each sign sums to 1.
  PerFace<double> parts;
  /// The way across the pixel, when heading for the inner and for the outer contour.
  std::array<double, 2> crossing;
};

/// What lies beyond a pixel's faces, a hexadecimal digit for each kind.
struct Surroundings {
  static constexpr unsigned first_higher = 0x1; ///< a bit for each face to a pixel of higher u
  static constexpr unsigned one_inner = 0x10;
  static constexpr unsigned one_outer = 0x100;
  static constexpr unsigned one_lower = 0x1000; ///< counts the neighbouring pixels of lower u

  std::uint16_t code;

  [[nodiscard]] unsigned is_higher(std::size_t face) const { return code >> face & first_higher; }
  [[nodiscard]] unsigned faces_to(Id side) const {
    return code / (side == inner ? one_inner : one_outer) % 16;
  }
  [[nodiscard]] bool has_lower() const { return code >= one_lower; }
  void forget_lower(unsigned count) { code = static_cast<std::uint16_t>(code - count * one_lower); }
};

} // namespace maskgauge::detail::laplace
