// Wrong pixels as a network of conductors: the five-point scheme, in the form that is solved.
#pragma once

#include "base/buffer.hpp"
#include "families/laplace/pixel.hpp"

#include <vector>

namespace maskgauge::detail::laplace {

/// For vectors that are written through pointers, and keep their size from one use to the next.
template <class T> void make_room(std::vector<T>& items, std::size_t count) {
  if (items.size() < count) {
    items.resize(count);
  }
}

/// Any number of regions, each a range of ids.
struct Network {
  /// With less, a double could not tell neighbours along the finer axis apart. The fluxes have all
  /// but reached their limit by then.
  static constexpr double least_conductance = 1e-10;

  /// Makes room for the ids below `end`.
  void allocate(const PerFace<double>& steps, Index end) {
    step = steps;
    for (std::size_t face = 0; face < face_count; ++face) {
      conductance[face] = std::max(1 / (step[face] * step[face]), least_conductance);
    }
    places.reserve(end);
    std::fill_n(links.reserve(end), first_pixel, PerFace<Id>{wall, wall, wall, wall});
  }
  [[nodiscard]] Id end() const { return region_ends.empty() ? first_pixel : region_ends.back(); }

  PerFace<double> step{};        ///< between pixel centres
  PerFace<double> conductance{}; ///< between pixels; twice that to a contour, half a step away
  DenseBuffer<Place> places;
  DenseBuffer<PerFace<Id>> links;
  std::vector<Id> region_ends;
  std::vector<Id> latest_in_column; ///< used only while the links are made
};

} // namespace maskgauge::detail::laplace
