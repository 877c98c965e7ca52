// Counting the pairs of values of two arrays, in one pass.
#pragma once

#include <maskgauge/view.hpp>

#include <span>
#include <vector>

namespace maskgauge::detail {

struct PairCount {
  Label reference;
  Label prediction;
  Index pixels;
};

/// The pairs that occur, zeros included, in any order. A pair may be listed more than once. The
/// views are checked and of one shape. Throws unless all values are whole numbers, apart from the
/// prediction's where the reference holds a value of `ignore`.
std::vector<PairCount> count_pairs(const AnyView& reference, const AnyView& prediction,
                                   std::span<const Label> ignore, int threads);

} // namespace maskgauge::detail
