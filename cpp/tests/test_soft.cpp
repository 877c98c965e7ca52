#include "check.hpp"
#include "image.hpp"

namespace {

const Bytes subject = disc({70, 141}, 30, 60, 20);

Image<float> faded(float opacity) {
  return drawn<float>(subject.shape, [&](Index at) { return subject[at] != 0 ? opacity : 0.F; });
}

} // namespace

TEST(a_half_transparent_subject_is_charged_although_its_cut_is_perfect) {
  const Image<float> truth = faded(1);
  const Image<float> alpha = faded(0.55F);
  const mg::Scores scores =
      mg::score(truth.view(), mg::SoftMask{.levels = alpha.view(), .threshold = 0.5},
                {.overlap = mg::Overlap{}, .matte = mg::Matte{}, .saliency = mg::Saliency{}});
  const auto area = static_cast<double>(scores.overlap->tp);
  CHECK(scores.overlap->iou == 1);
  CHECK_NEAR(scores.matte->sad, 0.45 * area / 1000, 1e-6);
  CHECK_NEAR(scores.matte->conn, 0.5 * area / 1000, 1e-6);
  CHECK_NEAR(scores.saliency->weighted_f, 1, 1e-6);
}

TEST(a_stream_of_mattes_is_charged_for_change) {
  const Image<float> truth = faded(1);
  const Image<float> alpha = faded(0.5F);
  mg::Scorer scorer({.matte_difference = mg::MatteDifference{}});
  CHECK(scorer.update(truth.view(), truth.view()).matte_difference->dtssd == 0);
  const auto changed = *scorer.update(truth.view(), alpha.view()).matte_difference;
  CHECK_NEAR(changed.dtssd, 100 * std::sqrt(changed.mse / 1000), 1e-6);
  CHECK(scorer.update(truth.view(), alpha.view()).matte_difference->dtssd == 0);
  const Image<float> beyond = faded(255);
  CHECK_REFUSED("white", scorer.update(truth.view(), beyond.view()));
}

TEST(one_histogram_gives_the_overlap_at_every_threshold) {
  const Image<float> alpha = faded(0.55F);
  const mg::Gauge gauge({{mg::Overlap{}}});
  const std::array thresholds{0.6, 0.5};
  const auto cuts = mg::measure_thresholds(gauge, subject.view(), alpha.view(), thresholds);
  CHECK(gauge.scores(cuts[0].values).overlap->iou == 0);
  CHECK(cuts[1].values == gauge.measure(subject.view(), subject.view()).values);
}

TEST(a_hard_mask_of_another_shape_is_refused) {
  const Image<float> alpha = faded(1);
  const Bytes wider = disc({700, 1410}, 30, 60, 20);
  const mg::SoftMask soft{.levels = alpha.view(), .hard = wider.view()};
  CHECK_REFUSED("the hard prediction has the shape", mg::score(subject.view(), soft));
  CHECK_REFUSED("the hard reference has the shape", mg::score(soft, subject.view()));
}
