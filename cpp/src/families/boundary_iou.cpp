#include "families/boundary_iou.hpp"

#include "base/ratios.hpp"
#include "masks/morphology.hpp"
#include "scoring/counted_contours.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

struct RimScratch {
  Bitmap reference;
  Bitmap prediction;
  Bitmap spare;
};

void find_counted_rim(ObjectMask& side, Index width, Pair& pair, Bitmap& out) {
  find_rim(pair.filled(side), width, out, pair.scratch<RimScratch>().spare);
  keep_counted(pair, side, out);
}

} // namespace

void check_rim_width(const BoundaryIou& family) {
  check_between(family.width, 0, 1, "width (a share of the diagonal)");
}

Index rim_width(const BoundaryIou& family, const Grid& grid) {
  // Halves round to even, as in the authors' code.
  return std::max<Index>(1, std::llrint(family.width * grid.in_pixels().diagonal()));
}

void find_rim(const Bitmap& mask, Index width, Bitmap& out, Bitmap& spare) {
  out.assign(mask);
  if (std::min(mask.box().length(1), mask.box().length(2)) > 2 * width) {
    spread(out, BitOp::intersect, {0, width, width}, spare);
    out.apply(BitOp::toggle, mask);
  }
}

template <> void check(const BoundaryIou& family) { check_rim_width(family); }

template <> BoundaryIouScores measure(const BoundaryIou& family, Pair& pair) {
  check_not_volume(pair.grid(), BoundaryIou::name);
  const Index width = rim_width(family, pair.grid());
  auto& scratch = pair.scratch<RimScratch>();
  find_counted_rim(pair.reference(), width, pair, scratch.reference);
  find_counted_rim(pair.prediction(), width, pair, scratch.prediction);
  const Index common = scratch.reference.count_common(scratch.prediction);
  const bool equal = pair.counts().fp + pair.counts().fn == 0;
  return {ratio(common, scratch.reference.count() + scratch.prediction.count() - common,
                equal ? 1 : 0)};
}

} // namespace maskgauge::detail
