#include <maskgauge/perceptual.hpp>

#include "scoring/pair.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

struct PerceptualScratch {
  Bitmap errors;
};

/// The sum of ln(d + 1) over the added pixels.
double added_weight(Pair& pair) {
  const auto [tp, fp, fn, tn] = pair.counts();
  if (fp == 0 || tp + fn == 0) {
    return static_cast<double>(fp) * std::log(pair.grid().diagonal() + 1);
  }
  Bitmap& added = pair.scratch<PerceptualScratch>().errors;
  added.assign(pair.prediction().scored, BitOp::subtract, pair.reference().scored);
  return pair.nearest().sum_logs(pair.filled(pair.reference()), added);
}

/// The sums of d over the reference, and over its missed pixels.
DistanceSums depths(Pair& pair) {
  const auto [tp, fp, fn, tn] = pair.counts();
  if (tp + fn == 0 || fp + tn == 0) {
    const double diagonal = pair.grid().diagonal();
    return {static_cast<double>(tp + fn) * diagonal, static_cast<double>(fn) * diagonal};
  }
  ObjectMask& reference = pair.reference();
  const Bitmap& found = pair.prediction().scored;
  Nearest& nearest = pair.nearest();
  const Bitmap& outside = nearest.surroundings(pair.filled(reference));
  if (!reference.depth) {
    const DistanceSums sums = nearest.sum(outside, reference.scored, found);
    reference.depth = sums.all;
    return sums;
  }
  Bitmap& missed = pair.scratch<PerceptualScratch>().errors;
  missed.assign(reference.scored, BitOp::subtract, found);
  return {*reference.depth, nearest.sum(outside, missed).all};
}

double accuracy_of(double error, double worst) {
  return error == 0 ? 1 : error >= worst ? 0 : 1 - error / worst;
}

} // namespace

template <> void check(const Perceptual& family) {
  constexpr double largest = 1e12;
  check_between(family.alpha_p, 0, largest, "alpha_p");
  check_between(family.alpha_n, 0, largest, "alpha_n");
  check_between(family.alpha_t, 0, 1, "alpha_t");
}

template <> PerceptualScores measure(const Perceptual& family, Pair& pair) {
  const auto [tp, fp, fn, tn] = pair.counts();
  PerceptualScores scores{.accuracy = 1, .weighted_accuracy = 1, .quality = 1};
  if (fp + fn > 0) {
    const double diagonal = pair.grid().diagonal();
    const DistanceSums depth = depths(pair);
    const auto errors = static_cast<double>(fp + fn);
    const auto area = static_cast<double>(tp + fn);
    scores.weighted_error =
        (family.alpha_p * added_weight(pair) + family.alpha_n * depth.excepting) / diagonal;
    scores.quality =
        tp == 0 ? 0 : accuracy_of(scores.weighted_error, family.alpha_n * depth.all / diagonal);
    if (family.normalization == Normalization::object) {
      scores.accuracy = accuracy_of(errors, area);
      scores.weighted_accuracy = scores.quality;
    } else {
      scores.accuracy = 1 - errors / (static_cast<double>(tp + fp + fn + tn) * std::max(area, 1.0));
      scores.weighted_accuracy = 1 - scores.weighted_error;
    }
  }
  scores.zeta = scores.accuracy / 2;
  scores.weighted_zeta = scores.weighted_accuracy / 2;
  return scores;
}

void follow(const Perceptual& family, const PerceptualScores& before, PerceptualScores& now) {
  now.zeta *= 1 + family.alpha_t * (now.accuracy - before.accuracy);
  now.weighted_zeta *= 1 + family.alpha_t * (now.weighted_accuracy - before.weighted_accuracy);
  now.quality -= family.alpha_t * std::abs(now.quality - before.quality) *
                 std::min(now.quality, before.quality);
}

} // namespace maskgauge::detail
