// Counting the pairs of values of two arrays, in one pass.
#pragma once

#include <maskgauge/confusion.hpp>

#include <span>
#include <vector>

namespace maskgauge::detail {

/// Throws unless the views are sound, and all masks have one shape.
void check_masks(const Mask& reference, const Mask& prediction, const std::optional<Mask>& valid);

/// The pairs that occur, zeros included, in any order. A pair may be listed more than once.
/// Throws unless all values are whole numbers, apart from the
/// prediction's where the reference holds a value of `ignore`.
std::vector<ConfusionCell> count_pairs(const AnyView& reference, const AnyView& prediction,
                                       std::span<const Label> ignore, int threads);

} // namespace maskgauge::detail
