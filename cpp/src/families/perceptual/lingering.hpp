// The temporal term of `quality`: the errors of the frame before that have vanished in this one.
#pragma once

#include "families/perceptual/errors.hpp"

namespace maskgauge::detail {

/// The two terms of `frame_quality`.
struct QualityTerms {
  double found = 0;
  double wrong = 0;

  [[nodiscard]] double quality(double lingering = 0) const {
    return found / (found + wrong + lingering);
  }
};

/// Writes the trace of an object whose reference is not empty.
void trace_errors(Pair& pair, const Errors& errors, const QualityTerms& terms);

} // namespace maskgauge::detail
