// The per-pixel work of the Bayesian segmenter.
#pragma once

#include <maskgauge/view.hpp>

namespace maskgauge::detail {

/// With d = (value - centre) * scale, the log-odds of the object are (square * d + slope) * d +
/// offset.
struct LogOdds {
  double centre;
  double scale;
  double square;
  double slope;
  double offset;
};

struct SegmenterKernels {
  /// Adds to sums[0] the values, and to sums[1] the squared steps between neighbours.
  void (*add_steps)(const double* values, Index count, double* sums);
  void (*to_log_odds)(const double* values, Index count, const LogOdds& odds, float* out);
  /// Writes the posterior less a half.
  void (*posterior)(const float* values, Index count, float* out);
  /// out[x] = the sum over k from -radius to radius of weights[|k|] * lines[radius + k][x].
  void (*blend)(const float* const* lines, const float* weights, Index radius, Index count,
                float* out);
};

} // namespace maskgauge::detail
