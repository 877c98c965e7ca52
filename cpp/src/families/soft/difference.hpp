// The matte errors that compare single pixels. A frame's trace holds its differences where it has
// any, which for real mattes is a band along the contour.
#pragma once

#include "scoring/soft_pair.hpp"

#include <maskgauge/matte.hpp>

namespace maskgauge::detail {

/// Checks both mattes. `scored` is SoftPair::scored(). Unless `differs` is null, it gets all the
/// pixels in which the mattes differ, in the whole frame's box.
MatteDifferenceScores measure_difference(Pair& pair, const Bitmap* scored, Bitmap* differs);

/// From what measure_difference wrote in two frames. 0 if their sizes differ.
double dtssd(TraceReader before, TraceReader now);

} // namespace maskgauge::detail
