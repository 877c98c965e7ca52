#include <maskgauge/surface.hpp>

#include "base/ratios.hpp"
#include "families/surface/directions.hpp"

#include <cmath>
#include <limits>

namespace maskgauge::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

} // namespace

template <> void check(const Surface& family) {
  check_between(family.tolerance, 0, infinity, "tolerance");
  for (const auto& [label, tolerance] : family.tolerances) {
    check_between(tolerance, 0, infinity, "tolerances[" + std::to_string(label) + "]");
  }
}

template <> SurfaceScores measure(const Surface& family, Pair& pair) {
  const auto [tp, fp, fn, tn] = pair.counts();
  if (fp + fn == 0) {
    return {.nsd = 1};
  }
  if (tp + fp == 0 || tp + fn == 0) {
    return {.hausdorff = infinity, .hd95 = infinity, .assd = infinity};
  }
  const auto own = family.tolerances.find(pair.label());
  const double tolerance = own != family.tolerances.end() ? own->second : family.tolerance;
  const Directions found =
      (family.weighted ? between_elements : between_pixels)(pair, tolerance, family.pooled);
  const auto mean = [&](auto amount, double if_none) {
    const Direction& forth = found.forth;
    const Direction& back = found.back;
    return family.balanced
               ? (ratio(amount(forth), forth.weight, if_none) +
                  ratio(amount(back), back.weight, if_none)) /
                     2
               : ratio(amount(forth) + amount(back), forth.weight + back.weight, if_none);
  };
  const double unit = pair.grid().unit;
  const float largest = std::max(found.forth.largest_squared, found.back.largest_squared);
  return {.hausdorff = std::sqrt(double{largest}) * unit,
          .hd95 = found.hd95 * unit,
          .assd = mean([](const Direction& way) { return way.weighted_distance; }, 0) * unit,
          .nsd = mean([](const Direction& way) { return way.weight - way.weight_beyond_tolerance; },
                      1)};
}

} // namespace maskgauge::detail
