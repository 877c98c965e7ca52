// Wrong pixels as a network of conductors: the five-point scheme, in the form that is solved.
#pragma once

#include "laplace/large_buffer.hpp"
#include "laplace/pixel.hpp"

#include <vector>

namespace maskgauge::detail::laplace {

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
    places.reserve(first_pixel + pixels);
    std::fill_n(links.reserve(first_pixel + pixels), first_pixel,
                PerFace<Id>{wall, wall, wall, wall});
    region_ends.clear();
  }
  [[nodiscard]] Id end() const { return region_ends.empty() ? first_pixel : region_ends.back(); }

  PerFace<double> step{};        ///< between pixel centres
  PerFace<double> conductance{}; ///< between pixels; twice that to a contour, half a step away
  LargeBuffer<Place> places;
  LargeBuffer<PerFace<Id>> links;
  std::vector<Id> region_ends;
};

} // namespace maskgauge::detail::laplace
