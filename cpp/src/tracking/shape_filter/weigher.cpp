#include "tracking/shape_filter/weigher.hpp"

#include "masks/morphology.hpp"
#include "tracking/shape_filter/motion.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

/// How far beyond the prediction the measurement may amend it, for a second reading of contrast.
constexpr Index amended_reach = 24;
/// The second reading must lower beta by more than this. On pure noise it lowers it by up to 0.03,
/// for segmenters that smooth over 1 to 3 pixels.
constexpr double least_improvement = 0.04;

/// Keeps the pixels that lie in a full square of 3 by 3: an opening.
void keep_solid(Bitmap& mask, Bitmap& scratch) {
  spread(mask, BitOp::intersect, {0, 1, 1}, scratch);
  spread(mask, BitOp::unite, {0, 1, 1}, scratch);
}

} // namespace

void Weigher::weigh(const Bitmap& shape, const Grid& grid, const FilterInputs& inputs,
                    FilterStep& step) {
  if (inputs.image) {
    step.contrast = meter_.bhattacharyya(*inputs.image, grid, shape, gain_.measure());
  }
  step.gain = gain_(step.contrast);
}

/// A prediction that misses the object mixes inside and outside, so its contrast looks like noise,
/// and the gain would fall just when it should be high. So the contrast is read again, with the
/// prediction registered and its solid differences from the measurement corrected. Specks are left
/// out of that, since they follow the noise and would overstate the contrast.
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
  if (std::isnan(step.contrast) || second < step.contrast - least_improvement) {
    step.contrast = second;
  }
  // With no shape at all, only specks were measured.
  step.gain = gain_(amended_.box().empty() && std::isnan(step.contrast) ? 1 : step.contrast);
}

} // namespace maskgauge::detail
