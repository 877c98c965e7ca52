#pragma once

#include "laplace/pixel.hpp"

namespace maskgauge::detail::laplace {

/// Some pixels, laid out a quantity to a row.
struct alignas(64) FlowBlock {
  static constexpr std::size_t size = 64;
  static constexpr std::size_t granule = 8; ///< the pixels are padded to a multiple of this
  template <class T> using Row = T[size];

  // Given.
  Row<double> u;
  Row<double> rest;
  Row<double> beyond[face_count]; ///< the neighbour's value of the share that is smaller here
  Row<Id> links[face_count];

  // Found: see Flow and Surroundings.
  Row<double> parts[face_count];
  Row<double> crossing[2];
  Row<Surroundings> surroundings;
};

/// Results are the same, bit for bit, with every instruction set.
struct FlowKernels {
  /// False if the sum of some pixel's fluxes is not below `tolerance` times its smaller share.
  bool (*find_flow)(FlowBlock& block, std::size_t pixels, const double* conductance,
                    const double* step, double tolerance);
};

} // namespace maskgauge::detail::laplace
