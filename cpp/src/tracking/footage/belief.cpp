#include "tracking/footage/belief.hpp"

#include "base/kernels/dispatch.hpp"
#include "tracking/footage/alignment.hpp"
#include "tracking/shape_filter/kernels/log_odds.hpp"

namespace maskgauge::detail {
namespace {

/// The weights at full strength, beside the measurement's own of 1. The frame after counts for
/// more than the frame before: it has seen this frame's measurement, and so does not lag.
/// The weights of that frame and of colour grow with the square of the strength.
constexpr float past_weight = 5;
constexpr float future_weight = 25;
constexpr float neighbour_weight = 2.5F;
constexpr float colour_weight = 8;
/// The recent disagreement at which the filter works at half strength.
constexpr double half_strength = 0.0012;
/// One bad frame is remembered as at most this, so that it does not weigh on many good ones.
constexpr double most_remembered = 0.03;
/// Undoes the blur of each forecast. Above 1.55, a shape could hold out against its measurements.
constexpr float sharpening = 1.35F;
/// A colour that is rarer than this says little.
constexpr float rare_share = 4e-4F;
/// How many squares around the object are worked on, and give the colours outside it.
constexpr Index margin = 8;

Belief from_measurement(std::shared_ptr<const Picture> picture, Layer measured, const Box& also) {
  Belief belief;
  const Layer votes = picture->grid.reduce(measured);
  const Box box = (votes.box() | also).grown(margin) & picture->grid.frame;
  belief.votes = belief.shape = votes.within(box);
  belief.correction = Layer(box);
  belief.weight = Layer(box, 1);
  belief.measured = std::make_shared<const Layer>(std::move(measured));
  belief.picture = std::move(picture);
  return belief;
}

/// Counts the colours on each side of the contour on which votes and `expected` together decide.
void count_colours(Belief& belief, const Layer& expected) {
  for_each_pixel(belief.votes.box(), [&](Index y, Index x) {
    const bool inside = belief.votes.at(y, x) + 2 * expected.at(y, x) > 0;
    (inside ? belief.inside : belief.outside).add(belief.picture->bin(y, x));
  });
}

/// For each colour, from -1 if it occurs only outside the object to 1 if only inside.
std::vector<float> colour_votes(const Belief& belief) {
  std::vector<float> votes = belief.inside.shares();
  std::ranges::transform(votes, belief.outside.shares(), votes.begin(),
                         [](float in, float out) { return (in - out) / (in + out + rare_share); });
  return votes;
}

/// `shape` has been sharpened `already` times as much as a plain mean.
void add_forecast(Belief& belief, const Forecast& forecast, float weight, float already) {
  const float own = sharpening / already;
  const Box box = belief.votes.box();
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    const float* votes = &forecast.votes.at(y, box.begin[2]);
    const float* trust = &forecast.trust.at(y, box.begin[2]);
    float* __restrict correction = &belief.correction.at(y, box.begin[2]);
    float* __restrict shape = &belief.shape.at(y, box.begin[2]);
    float* __restrict total = &belief.weight.at(y, box.begin[2]);
    for (Index x = 0; x < box.length(2); ++x) {
      const float sum = own * shape[x] * total[x] + sharpening * weight * votes[x];
      correction[x] += weight * votes[x];
      total[x] += weight * trust[x];
      shape[x] = std::max(std::min(sum / total[x], 1.F), -1.F);
    }
  }
}

/// Colour alone would speckle the mask, so it is pooled with the votes of like squares nearby.
void add_neighbours(Belief& belief, const Forecast& forecast) {
  const Picture& picture = *belief.picture;
  const float strength = belief.strength;
  const std::vector<float> by_colour = colour_votes(belief);
  Layer evidence(belief.votes.box(), (neighbour_weight + 1) * background_vote);
  for_each_pixel(evidence.box(), [&](Index y, Index x) {
    evidence.at(y, x) = neighbour_weight * belief.votes.at(y, x) + forecast.votes.at(y, x) +
                        colour_weight * strength * by_colour[picture.bin(y, x)];
  });
  const Layer pooled = smoothed(picture, evidence);
  for_each_pixel(evidence.box(), [&](Index y, Index x) {
    belief.correction.at(y, x) += strength * pooled.at(y, x);
  });
}

} // namespace

double Belief::gain() const { return 1 / (1 + double{past_weight} * strength); }

void Belief::draw(Shape& out) const {
  const CoarseGrid& grid = picture->grid;
  const Box box = grid.pixels_of(correction.box());
  out.log_odds.allocate(box, grid.pixels);
  if (!box.empty()) {
    Layer evidence = measured->within(box);
    grid.add_enlarged(correction, evidence.plane());
    // A square is certain once its own vote, its neighbours and half the forecast agree.
    const float scale = 0.5F / (1 + strength * (neighbour_weight + past_weight / 2));
    for (Index y = box.begin[1]; y < box.end[1]; ++y) {
      float* row = &evidence.at(y, box.begin[2]);
      std::transform(row, row + box.length(2), row, [=](float sum) { return 0.5F + scale * sum; });
      kernels<LogOddsKernels>().to_log_odds(row, box.length(2),
                                            out.log_odds.window().at(y, box.begin[2]));
    }
  }
  out.log_odds.threshold(out.mask);
}

Belief started(std::shared_ptr<const Picture> picture, Layer measured) {
  Belief belief = from_measurement(std::move(picture), std::move(measured), {});
  count_colours(belief, belief.votes);
  belief.seen = 1;
  return belief;
}

Belief corrected(const Belief& before, std::shared_ptr<const Picture> picture, Layer measured) {
  const bool empty = measured.box().empty();
  const Box expected = arrival(*picture, before.shape);
  Belief belief = from_measurement(std::move(picture), std::move(measured), expected);
  belief.seen = before.seen + (empty ? 0 : 1);
  belief.missed = empty ? before.missed + 1 : 0;
  const Alignment past(*belief.picture, belief.votes.box());

  // Measurements are compared with each other, so the filter's own errors cannot strengthen it.
  const double found = disagreement(belief.votes, past.forecast(past.moved(before.votes)));
  belief.disagreement = before.disagreement.with(std::min(found, most_remembered));
  const double lately = (empty ? before.disagreement.with(found) : belief.disagreement).value();
  belief.strength = static_cast<float>(saturated(lately, half_strength));

  const Forecast forecast = past.forecast(past.moved(before.shape));
  count_colours(belief, forecast.votes);
  belief.inside.remember(before.inside);
  belief.outside.remember(before.outside);
  add_forecast(belief, forecast, past_weight * belief.strength, 1);
  add_neighbours(belief, forecast);
  return belief;
}

Belief coasted(const Belief& before, std::shared_ptr<const Picture> picture) {
  const Box expected = arrival(*picture, before.shape);
  Belief belief = from_measurement(std::move(picture), Layer({}, background_vote), expected);
  const Box box = belief.votes.box();
  const Layer moved = belief.picture->flow.pull(before.shape, box);
  for_each_pixel(box, [&](Index y, Index x) {
    belief.shape.at(y, x) = std::clamp(sharpening * moved.at(y, x), -1.F, 1.F);
    belief.correction.at(y, x) = belief.shape.at(y, x) - background_vote;
  });
  belief.votes = belief.shape;
  belief.inside = before.inside;
  belief.outside = before.outside;
  belief.disagreement = before.disagreement;
  belief.seen = before.seen;
  belief.missed = before.missed + 1;
  return belief;
}

Belief revised(const Belief& belief, const Belief& after) {
  const Picture& now = *belief.picture;
  const Box box = belief.votes.box();
  const Box around = Alignment::surroundings(now, box);
  const Flow forward = after.picture->flow.inverted(around);
  const Colours colours_after = pull(after.picture->colours, forward, around);
  const Alignment future(now, colours_after, forward, box);
  Belief result = belief;
  const float weight = future_weight * belief.strength * belief.strength;
  add_forecast(result, future.forecast(future.moved(after.shape)), weight, sharpening);
  return result;
}

} // namespace maskgauge::detail
