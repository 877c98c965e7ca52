#pragma once

#include "distance/kernels/nearest.hpp"

namespace maskgauge::detail {

struct SobolevBand {
  /// Signed distances in windows by columns over one box, known at the candidates and their
  /// neighbours.
  FloatWindow reference;
  FloatWindow prediction;
  /// A candidate counts if it is in `beside`, or if either distance is within `width`.
  Bits candidates;
  Bits beside;
  float width;
  Point size;
  std::array<float, 3> step;
};

struct SobolevSums {
  double values = 0;
  double gradients = 0;
  Index pixels = 0;
};

struct SobolevKernels {
  /// Sums of the squared difference of the maps, and of its squared gradient.
  SobolevSums (*sum)(const SobolevBand& band);
};

} // namespace maskgauge::detail
