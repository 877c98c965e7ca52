#include <maskgauge/perceptual.hpp>

#include "base/kernels/dispatch.hpp"
#include "families/perceptual/kernels/perceptual.hpp"
#include "families/perceptual/lingering.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

double accuracy_of(double error, double worst) {
  return error == 0 ? 1 : error >= worst ? 0 : 1 - error / worst;
}

/// The paper's scores of one frame.
PerceptualScores papers_scores(const Perceptual& family, const Pair& pair, const Errors& errors) {
  const auto [tp, fp, fn, tn] = pair.counts();
  const double diagonal = pair.grid().diagonal();
  const auto wrong = static_cast<double>(fp + fn);
  const auto area = static_cast<double>(tp + fn);
  const double added =
      area == 0 ? wrong * std::log(diagonal + 1)
                : kernels<PerceptualKernels>().sum_logs(errors.added.distances.data(), fp, 1, 1);
  PerceptualScores scores{.accuracy = 1, .weighted_accuracy = 1};
  if (wrong > 0) {
    scores.weighted_error =
        (family.alpha_p * added + family.alpha_n * errors.missed_depth) / diagonal;
    if (family.normalization == Normalization::object) {
      const double worst = family.alpha_n * errors.whole_depth / diagonal;
      scores.accuracy = accuracy_of(wrong, area);
      scores.weighted_accuracy = tp == 0 ? 0 : accuracy_of(scores.weighted_error, worst);
    } else {
      scores.accuracy = 1 - wrong / (static_cast<double>(tp + fp + fn + tn) * std::max(area, 1.0));
      scores.weighted_accuracy = 1 - scores.weighted_error;
    }
  }
  scores.zeta = scores.accuracy / 2;
  scores.weighted_zeta = scores.weighted_accuracy / 2;
  return scores;
}

} // namespace

template <> void check(const Perceptual& family) {
  constexpr double largest = 1e12;
  check_between(family.alpha_p, 0, largest, "alpha_p");
  check_between(family.alpha_n, 0, largest, "alpha_n");
  check_between(family.alpha_t, 0, 1, "alpha_t");
  check_between(family.reach, 1e-6, 1e6, "reach");
}

template <> PerceptualScores measure(const Perceptual& family, Pair& pair) {
  const auto [tp, fp, fn, tn] = pair.counts();
  const Errors errors = tp + fn > 0 && fp + fn > 0 ? find_errors(pair, family.reach) : Errors{};
  PerceptualScores scores = papers_scores(family, pair, errors);
  if (tp + fn == 0) {
    scores.quality = scores.frame_quality = fp == 0 ? 1 : 0;
    return scores;
  }
  const QualityTerms terms{static_cast<double>(tp),
                           errors.weights.of_added(errors.added.distances) +
                               errors.weights.of_missed(errors.missed.distances)};
  scores.quality = scores.frame_quality = terms.quality();
  if (family.alpha_t > 0 && !pair.is_still()) {
    trace_errors(pair, errors, terms);
  }
  return scores;
}

void follow(const Perceptual& family, const PerceptualScores& before, PerceptualScores& now) {
  now.zeta *= 1 + family.alpha_t * (now.accuracy - before.accuracy);
  now.weighted_zeta *= 1 + family.alpha_t * (now.weighted_accuracy - before.weighted_accuracy);
}

} // namespace maskgauge::detail
