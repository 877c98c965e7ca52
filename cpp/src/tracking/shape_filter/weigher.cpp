#include "tracking/shape_filter/weigher.hpp"

#include "tracking/shape_filter/motion.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

/// How far beyond the prediction the measurement may amend it, for a second reading of contrast.
constexpr Index amended_reach = 24;
/// On pure noise, that lowered beta by at most 0.03 for segmenters that smooth over 1 to 3 pixels.
constexpr double most_flattery = 0.04;

/// Keeps the pixels that lie in a full square of 3 by 3: an opening.
void keep_solid(Bitmap& mask, Bitmap& scratch) {
  for (const BitOp op : {BitOp::intersect, BitOp::unite}) {
    for (const Point& step : {Point{0, 0, 1}, Point{0, 1, 0}}) {
      scratch.assign(mask);
      mask.apply(op, scratch, step);
      mask.apply(op, scratch, -step);
    }
  }
}

} // namespace

void Weigher::weigh(const Bitmap& shape, const Grid& grid, const FilterInputs& inputs,
                    FilterStep& step) {
  if (inputs.image) {
    step.contrast = meter_.bhattacharyya(*inputs.image, grid, shape, gain_.measure());
  }
  step.gain = gain_(step.contrast);
}

/// A prediction that misses the object mixes the two sides, and so reads as noise: the gain would
/// fall just when it should be high. So the prediction gets a second reading, registered and with
/// its solid differences from the measurement put right. Specks, which would flatter the contrast,
/// are left out of that, and it counts only if it is lower by more than flattery explains.
void Weigher::weigh_prediction(const Bitmap& predicted, const Bitmap& measured,
                               std::optional<Vector2> residual, const Grid& grid,
                               const FilterInputs& inputs, FilterStep& step) {
  weigh(predicted, grid, inputs, step);
  const bool highest = step.gain == gain_.gains().front() && step.gain > gain_.gains().back();
  if (highest && !std::isnan(step.contrast)) {
    return; // No reading could raise the gain.
  }
  if (!inputs.image || !(residual || predicted.box().empty())) {
    return;
  }
  const Point place = rounded(residual.value_or(Vector2{}));
  const Box& own = residual ? predicted.box() : measured.box();
  amended_.clear(moved(own, place).grown(amended_reach) & grid.frame());
  amended_.apply(BitOp::unite, predicted, -place);
  difference_.assign(amended_);
  difference_.apply(BitOp::toggle, measured);
  keep_solid(difference_, scratch_);
  amended_.apply(BitOp::toggle, difference_);
  amended_.shrink();
  const double second = meter_.bhattacharyya(*inputs.image, grid, amended_, gain_.measure());
  if (std::isnan(step.contrast) || second < step.contrast - most_flattery) {
    step.contrast = second;
  }
  // With no shape at all, only specks were measured.
  step.gain = gain_(amended_.box().empty() && std::isnan(step.contrast) ? 1 : step.contrast);
}

} // namespace maskgauge::detail
