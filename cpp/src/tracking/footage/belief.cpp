#include "tracking/footage/belief.hpp"

#include "base/kernels/dispatch.hpp"
#include "tracking/footage/alignment.hpp"
#include "tracking/shape_filter/kernels/log_odds.hpp"

namespace maskgauge::detail {
namespace {

/// The weights at full strength, beside the measurement's own of 1. The frame after counts for
/// more than the frame before: it has seen this frame's measurement, and so does not lag.
/// That frame's weight grows with the square of the strength, and those of colour and motion with
/// its cube.
constexpr float past_weight = 5;
constexpr float future_weight = 30;
constexpr float cue_weight = 14;
/// Motion is never certain, since the flow smears an object's past its edge.
constexpr float motion_trust = 0.7F;
/// The forecast's weight in a first guess at the shape, at any strength.
constexpr float guess_weight = 2;
/// The recent disagreement at which the filter works at half strength.
constexpr double half_strength = 0.0012;
/// One bad frame is remembered as at most this, so that it does not weigh on many good ones.
constexpr double most_remembered = 0.03;
/// Undoes the blur of each forecast. Above 1.55, a shape could hold out against its measurements.
constexpr float sharpening = 1.35F;
/// A colour or a motion that is rarer than this says little.
constexpr float rare_share = 8e-4F;
/// How many squares around the object are worked on, and give the colours outside it.
constexpr Index margin = 10;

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

/// Positive on the object's side of the contour on which votes and forecast together decide.
Layer first_guess(const Layer& votes, const Forecast& forecast) {
  Layer guess(votes.box(), (1 + guess_weight) * background_vote);
  for_each_pixel(guess.box(), [&](Index y, Index x) {
    guess.at(y, x) = votes.at(y, x) + guess_weight * forecast.votes.at(y, x);
  });
  return guess;
}

void count_colours(Belief& belief, const Layer& guess) {
  for_each_pixel(guess.box(), [&](Index y, Index x) {
    (guess.at(y, x) > 0 ? belief.colours.inside : belief.colours.outside)
        .add(belief.picture->bin(y, x));
  });
}

/// For each bin, from -1 if it occurs only outside the object to 1 if only inside.
std::vector<float> bin_votes(const SideCounts& sides) {
  std::vector<float> votes = sides.inside.shares();
  std::ranges::transform(votes, sides.outside.shares(), votes.begin(),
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

/// Whether a square, or one beside it, is the object's.
bool touches(const Layer& shape, Index y, Index x) {
  return std::max({shape.at(y, x), shape.at(y - 1, x), shape.at(y + 1, x), shape.at(y, x - 1),
                   shape.at(y, x + 1)}) > 0;
}

/// Colour and motion alone would speckle the mask, so they are pooled over like squares nearby.
Layer pooled_with_cues(const Belief& belief, const Belief& before, Layer guess) {
  const Picture& picture = *belief.picture;
  const std::vector<float> by_colour = bin_votes(belief.colours);
  const std::vector<float> by_motion = bin_votes(picture.motions.count(guess));
  const Point camera = picture.motions.camera();
  const Layer covered = before.shape.within(moved(guess.box(), camera).grown(1));
  const float weight = cue_weight * belief.strength * belief.strength;
  for_each_pixel(guess.box(), [&](Index y, Index x) {
    const float colour = by_colour[picture.bin(y, x)];
    // Ground that the object has just uncovered has no true flow, and gets the object's.
    const float most = touches(covered, y + camera[1], x + camera[2]) ? 0 : 1;
    const float motion = motion_trust * std::min(by_motion[picture.motions.at(y, x)], most);
    // This adds their log-odds, so that a colour that is certain cannot be outvoted.
    const float cues = (colour + motion) / (1 + colour * motion);
    guess.at(y, x) += belief.votes.at(y, x) + weight * cues;
  });
  return smoothed(picture, guess);
}

void add_pooled(Belief& belief) {
  for_each_pixel(belief.pooled.box(), [&](Index y, Index x) {
    belief.correction.at(y, x) += belief.strength * belief.pooled.at(y, x);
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
    const float scale = 0.5F / (1 + strength * (2 + guess_weight + past_weight / 2));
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
  const auto [votes, shape] = past.moved(before.votes, before.shape);

  // Measurements are compared with each other, so the filter's own errors cannot strengthen it.
  const double found = disagreement(belief.votes, past.forecast(votes));
  belief.disagreement = before.disagreement.with(std::min(found, most_remembered));
  const double lately = (empty ? before.disagreement.with(found) : belief.disagreement).value();
  belief.strength = static_cast<float>(saturated(lately, half_strength));

  const Forecast forecast = past.forecast(shape);
  Layer guess = first_guess(belief.votes, forecast);
  count_colours(belief, guess);
  belief.colours.inside.remember(before.colours.inside);
  belief.colours.outside.remember(before.colours.outside);
  add_forecast(belief, forecast, past_weight * belief.strength, 1);
  belief.pooled = pooled_with_cues(belief, before, std::move(guess));
  add_pooled(belief);
  return belief;
}

Belief coasted(const Belief& before, std::shared_ptr<const Picture> picture) {
  const Box expected = arrival(*picture, before.shape);
  Belief belief = from_measurement(std::move(picture), Layer({}, background_vote), expected);
  const Box box = belief.votes.box();
  const auto moved = belief.picture->flow.pull(box, before.shape);
  for_each_pixel(box, [&](Index y, Index x) {
    belief.shape.at(y, x) = std::clamp(sharpening * moved[0].at(y, x), -1.F, 1.F);
    belief.correction.at(y, x) = belief.shape.at(y, x) - background_vote;
  });
  belief.votes = belief.shape;
  belief.colours = before.colours;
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
  add_forecast(result, future.forecast(future.moved(after.shape)[0]), weight, sharpening);
  add_pooled(result); // Once more, to keep its say beside two forecasts.
  return result;
}

} // namespace maskgauge::detail
