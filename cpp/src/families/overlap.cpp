#include <maskgauge/overlap.hpp>

#include "base/ratios.hpp"
#include "scoring/pair.hpp"

namespace maskgauge::detail {

template <> void check(const Overlap& /*family*/) {}

template <> OverlapScores measure(const Overlap& /*family*/, Pair& pair) {
  const auto [tp, fp, fn, tn] = pair.counts();
  const double if_none = tp + fp + fn == 0 ? 1 : 0;
  return {.tp = tp,
          .fp = fp,
          .fn = fn,
          .tn = tn,
          .iou = ratio(tp, tp + fp + fn, if_none),
          .dice = ratio(2 * tp, 2 * tp + fp + fn, if_none),
          .precision = ratio(tp, tp + fp, if_none),
          .recall = ratio(tp, tp + fn, if_none)};
}

} // namespace maskgauge::detail
