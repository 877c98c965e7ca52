// Which parts of a contour count where pixels are ignored.
//
// Contours are those of the filled masks. A narrow void, such as a rim drawn around an object,
// hides a contour whose place is known, so the contour counts there. In a wide void it is a guess,
// and does not. So that no error can hide behind a wide void, wrong pixels that touch one count
// instead.
#pragma once

#include "scoring/pair.hpp"

namespace maskgauge::detail {

/// The wide void within `box`. Valid until the next call of a function in this file.
Bitmap& wide_void(Pair& pair, const Box& box);

/// Unsets the pixels that lie in a wide void.
void drop_wide_void(Pair& pair, Bitmap& pixels);

/// Sets the wrong pixels of `side` that touch a wide void. The box of `pixels` holds the side's.
void add_errors_at_wide_void(Pair& pair, const ObjectMask& side, Bitmap& pixels);

/// Turns a contour of `side` into the pixels that count for it.
inline void keep_counted(Pair& pair, const ObjectMask& side, Bitmap& contour) {
  drop_wide_void(pair, contour);
  add_errors_at_wide_void(pair, side, contour);
}

} // namespace maskgauge::detail
