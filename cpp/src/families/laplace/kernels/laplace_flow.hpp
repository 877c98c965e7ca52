#pragma once

#include "families/laplace/pixel.hpp"

namespace maskgauge::detail::laplace {

/// A network and its potential, by id, and room for what follows from them. Pixels side by side
/// have successive ids, and after `end` come spare_pixels, with walls all round and shares of a
/// half.
struct FlowTask {
  Id end;
  const double* conductance;
  const double* step;
  const PerFace<Id>* links;
  const Shares* shares;
  const Index* exponents; ///< of the smaller shares; null if all are 0
  double tolerance;

  Flow* flows;
  Surroundings* surroundings;
};

/// Results are the same, bit for bit, with every instruction set.
struct FlowKernels {
  /// False if the sum of some pixel's fluxes is not below `tolerance` times its smaller share.
  bool (*find_flows)(const FlowTask& task);
};

} // namespace maskgauge::detail::laplace
