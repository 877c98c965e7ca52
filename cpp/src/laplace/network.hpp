// Wrong pixels as a network of conductors: the five-point scheme, in the form that is solved.
#pragma once

#include "grid.hpp"

#include <vector>

namespace maskgauge::detail::laplace {

/// A pixel of a network, or one of the three things that can lie beyond a region's face.
using Id = std::uint32_t;
inline constexpr Id inner = 0; ///< inside both masks: u = 0 on the face
inline constexpr Id outer = 1; ///< outside both: u = 1 on the face
inline constexpr Id wall = 2;  ///< the frame's edge or the opposite error: no flux
inline constexpr Id first_pixel = 3;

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

/// u and 1 - u. Each is only ever built from sums and products, so each keeps its own precision.
struct alignas(16) Shares {
  double u = 0;
  double rest = 0;

  [[nodiscard]] double smaller() const { return std::min(u, rest); }
  void add(double weight, const Shares& other) {
    u += weight * other.u;
    rest += weight * other.rest;
  }
};

/// Any number of regions, each a range of ids.
struct Network {
  /// With less, a double could not tell neighbours along the finer axis apart. The fluxes have all
  /// but reached their limit by then.
  static constexpr double least_conductance = 1e-10;

  /// Leaves no region, and room for `pixels`.
  void reset(const PerFace<double>& steps, Index pixels) {
    step = steps;
    for (std::size_t face = 0; face < face_count; ++face) {
      conductance[face] = std::max(1 / (step[face] * step[face]), least_conductance);
    }
    places.resize(first_pixel + static_cast<std::size_t>(pixels));
    links.resize(places.size());
    std::fill_n(links.begin(), first_pixel, PerFace<Id>{wall, wall, wall, wall});
    region_ends.clear();
  }
  [[nodiscard]] Id end() const { return static_cast<Id>(links.size()); }

  PerFace<double> step{};        ///< between pixel centres
  PerFace<double> conductance{}; ///< between pixels; twice that to a contour, half a step away
  std::vector<Place> places;
  std::vector<PerFace<Id>> links;
  std::vector<Id> region_ends;
};

} // namespace maskgauge::detail::laplace
