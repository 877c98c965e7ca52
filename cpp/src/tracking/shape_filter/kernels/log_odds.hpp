// Masks and probabilities to the shape filter's log-odds, and back.
#pragma once

#include "tracking/shape_filter/kernels/field.hpp"

namespace maskgauge::detail {

/// The float that follows 0.5.
inline constexpr float above_half = 0.50000006F;

/// What a row of would-be probabilities holds.
struct RowSurvey {
  bool soft = false;    ///< a value strictly between 0 and 1, or NaN
  bool invalid = false; ///< a value outside [0, 1], or NaN
  Index begin = 0;      ///< the span of the values that are not certainly background
  Index end = 0;
};

/// The bytes from one row of the scratch memory of `soften` to the next. It needs 5 spare rows.
constexpr Index soften_stride(const Box& box) {
  return (box.end_column() - box.first_column() + 2) * word_bits;
}

struct LogOddsKernels {
  /// Writes the mask's signed distance, negated and clipped. `out` reaches past the mask by more
  /// than the clip, or to the frame's edge.
  void (*soften)(const Bits& mask, const Plane& out, std::uint8_t* scratch);
  RowSurvey (*survey)(const float* probabilities, Index count);
  void (*to_log_odds)(const float* probabilities, Index count, float* out);
  void (*to_probabilities)(const float* log_odds, Index count, float* out);
};

} // namespace maskgauge::detail
