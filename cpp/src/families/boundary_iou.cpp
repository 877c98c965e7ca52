#include <maskgauge/boundary_iou.hpp>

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

void find_rim(ObjectMask& side, Index width, Pair& pair, Bitmap& out) {
  out.assign(pair.filled(side));
  spread(out, BitOp::intersect, {0, width, width}, pair.scratch<RimScratch>().spare);
  out.apply(BitOp::toggle, pair.filled(side));
  keep_counted(pair, side, out);
}

} // namespace

template <> void check(const BoundaryIou& family) {
  check_between(family.width, 0, 1, "width (a share of the diagonal)");
}

template <> BoundaryIouScores measure(const BoundaryIou& family, Pair& pair) {
  check_not_volume(pair.grid(), BoundaryIou::name);
  // Halves round to even, as in the authors' code.
  const Index width =
      std::max<Index>(1, std::llrint(family.width * pair.grid().in_pixels().diagonal()));
  auto& scratch = pair.scratch<RimScratch>();
  find_rim(pair.reference(), width, pair, scratch.reference);
  find_rim(pair.prediction(), width, pair, scratch.prediction);
  const Index common = scratch.reference.count_common(scratch.prediction);
  const bool equal = pair.counts().fp + pair.counts().fn == 0;
  return {share(common, scratch.reference.count() + scratch.prediction.count() - common,
                equal ? 1 : 0)};
}

} // namespace maskgauge::detail
