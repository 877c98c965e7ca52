#include "tracking/shape_filter/registration.hpp"

#include "base/kernels/dispatch.hpp"

#include <cmath>
#include <numeric>

namespace maskgauge::detail {
namespace {

/// Below this share of the smaller shape, an overlap is taken for chance.
constexpr double least_overlap = 0.1;
/// The IoU from which two masks are one object. Unrelated speckle stays under it.
constexpr double same_object = 0.5;
/// The overlap that a move of one pixel must gain, as a share of the shape's width.
constexpr double toll_per_width = 0.03;
constexpr Index longest_step = 8;
constexpr int most_steps = 64;

Index overlap(const Bitmap& mask, const Point& offset, const Bitmap& other) {
  return kernels<FieldKernels>().overlap(mask.bits(), offset, other.bits());
}

} // namespace

Vector2 centroid(const Bitmap& mask) {
  Vector2 sum;
  double area = 0;
  mask.for_each_run([&](Index /*z*/, Index y, Index begin, Index end) {
    const auto length = static_cast<double>(end - begin);
    sum = sum + length * Vector2{static_cast<double>(begin + end - 1) / 2, static_cast<double>(y)};
    area += length;
  });
  return area > 0 ? (1 / area) * sum : sum;
}

std::optional<Vector2> register_nearby(const Prediction& predicted, const Shape& measured,
                                       Vector2 stop, std::vector<FlowSums>& scratch) {
  const auto area = static_cast<double>(predicted.mask.count());
  const double smaller = std::min(area, static_cast<double>(measured.mask.count()));
  if (smaller == 0) {
    return {};
  }
  // Overlap finds the whole pixels: unlike a centroid, it takes no notice of far specks. A toll on
  // distance keeps the search from wandering where the overlap is nearly level.
  const double width = std::sqrt(area);
  const double toll = toll_per_width * width;
  Point best{};
  Index best_overlap = overlap(predicted.mask, best, measured.mask);
  auto best_merit = static_cast<double>(best_overlap);
  const auto consider = [&](const Point& offset) {
    const Index common = overlap(predicted.mask, offset, measured.mask);
    const double merit = static_cast<double>(common) - toll * std::hypot(offset[1], offset[2]);
    if (merit > best_merit) {
      best = offset;
      best_overlap = common;
      best_merit = merit;
    }
  };
  consider(rounded(stop));
  Index step = std::clamp(static_cast<Index>(width / 4), Index{1}, longest_step);
  for (int count = 0; step > 0 && count < most_steps; ++count) {
    const Point centre = best;
    for (const Index side : {-step, step}) {
      consider({0, centre[1], centre[2] + side});
      consider({0, centre[1] + side, centre[2]});
    }
    step = best == centre ? step / 2 : step;
  }
  if (static_cast<double>(best_overlap) < least_overlap * smaller) {
    return {};
  }

  // One Gauss-Newton step on the log-odds finds the fraction of a pixel.
  scratch.resize(predicted.contour.size());
  kernels<FieldKernels>().compare(predicted.log_odds, {measured.log_odds.plane(), -best},
                                  predicted.contour, predicted.log_odds.offset, true,
                                  scratch.data());
  const Shift rest = std::accumulate(scratch.begin(), scratch.end(), FlowSums{}).flow(1e-3F);
  return to_vector(best) + Vector2{std::clamp(rest.x, -1.F, 1.F), std::clamp(rest.y, -1.F, 1.F)};
}

std::optional<Vector2> register_anywhere(const Bitmap& before, const Bitmap& after) {
  const Vector2 move = centroid(after) - centroid(before);
  const Index common = overlap(before, rounded(move), after);
  const Index either = before.count() + after.count() - common;
  if (common == 0 || static_cast<double>(common) < same_object * static_cast<double>(either)) {
    return {};
  }
  return move;
}

} // namespace maskgauge::detail
