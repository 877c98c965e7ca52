#pragma once

#include "base/box.hpp"

namespace maskgauge::detail::laplace {

/// The words of bitmaps in one box, whose first and last rows hold no pixel. Pairs are for the
/// inner and the outer side.
struct Planes {
  static constexpr Index row_block = 8;

  Index height; ///< a multiple of row_block
  Index words;

  // Given, with one more column before and after.
  const Word* reference;
  const Word* prediction;
  const Word* frame;

  // Found.
  Word* right[2];
  Word* beside[2];    ///< the pixels that have a neighbour on that side
  Word* joined_north; ///< the wrong pixels whose region goes on above them
  Word* cut_off[2];   ///< the regions of one pixel that do not touch that side
  Word* wrong[2];     ///< the other false positives, and the other false negatives
};

struct RegionKernels {
  void (*classify)(const Planes& planes);
};

} // namespace maskgauge::detail::laplace
