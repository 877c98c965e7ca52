#include "check.hpp"
#include "image.hpp"

namespace {
const Bytes square = box(10, 20, 10, 20);
const Bytes shifted = box(10, 20, 12, 22);
const Bytes empty = box(0, 0, 0, 0);
} // namespace

TEST(flicker_costs_quality_until_a_gap_or_a_cut) {
  mg::Scorer scorer;
  const auto quality = [&](const Bytes& prediction, const mg::FrameOptions& options = {}) {
    return scorer.update(square.view(), prediction.view(), options).perceptual->quality;
  };
  CHECK(quality(square) == 1);
  CHECK_NEAR(quality(shifted), 0.6600, 1e-4);
  CHECK_NEAR(quality(square), 0.8291, 1e-4);
  CHECK_NEAR(quality(shifted), 0.6600, 1e-4);
  CHECK(quality(square, {.frame = 5}) == 1);
  scorer.end_sequence();
  CHECK_NEAR(quality(shifted), 0.6600, 1e-4);
  CHECK(scorer.summary().frames == 6 && scorer.summary().objects == 2);
  scorer.reset();
  CHECK(scorer.summary().frames == 0 && std::isnan(scorer.summary().means[0]));
}

TEST(a_summary_counts_infinity_as_the_diagonal_and_skips_empty_frames) {
  mg::Scorer scorer({.surface = mg::Surface{}});
  scorer.update(square.view(), square.view());
  scorer.update(square.view(), empty.view());
  scorer.update(empty.view(), empty.view());
  const mg::Summary summary = scorer.summary();
  CHECK(scorer.gauge().columns()[0].name == "hausdorff");
  CHECK(summary.means[0] == 25 && summary.infinite[0] == 1);
}

TEST(labels_score_as_their_own_binary_masks) {
  const Bytes reference = halved(box(5, 20, 10, 30));
  const Bytes prediction = halved(box(6, 22, 12, 29));
  mg::LabelScorer scorer(every_family());
  const std::vector<mg::LabelScores>& objects = scorer.update(reference.view(), prediction.view());
  CHECK(objects.size() == 2 && objects[1].label == 2 && objects[1].scores.overlap->tp == 14 * 9);

  const auto alone = all_scores(box(5, 20, 20, 30).view(), box(6, 22, 20, 29).view());
  const std::array<std::pair<mg::Label, mg::Label>, 1> pairs{{{2, 2}}};
  CHECK(same_bits(scorer.gauge().measure_pairs(reference.view(), prediction.view(), pairs).values,
                  alone));
  CHECK(scorer.object_summaries().size() == 2);
}

TEST(a_restored_or_merged_scorer_goes_on_as_the_first) {
  mg::Scorer whole;
  whole.update(square.view(), shifted.view());
  mg::Scorer restored;
  restored.restore(whole.save());
  whole.update(square.view(), square.view());
  restored.update(square.view(), square.view());
  CHECK(same_bits(restored.save(), whole.save()));

  mg::Scorer part;
  part.update(shifted.view(), empty.view());
  restored.merge(part);
  whole.end_sequence();
  whole.update(shifted.view(), empty.view());
  CHECK(restored.summary().means == whole.summary().means);
}

TEST(a_refused_call_leaves_the_scorer_as_it_was) {
  mg::Scorer scorer;
  scorer.update(square.view(), shifted.view(), {.frame = 7});
  const std::vector<double> before = scorer.save();
  const Bytes labels = halved(box(5, 20, 10, 30));
  const std::vector<mg::Frame> frames{{square.view(), square.view()},
                                      {square.view(), labels.view()}};
  mg::Table rows;

  CHECK_REFUSED("prediction holds", scorer.update(square.view(), labels.view()));
  CHECK_REFUSED("NaN", scorer.update(Image<float>({30, 40}, NAN).view(), square.view()));
  CHECK_REFUSED("valid has the shape",
                scorer.update(square.view(), square.view(), {.valid = Bytes({3, 4}).view()}));
  CHECK_REFUSED("ascending", scorer.update(square.view(), square.view(), {.frame = 7}));
  CHECK_REFUSED("frame 9", scorer.push_all(frames, rows));
  CHECK_REFUSED("metrics", scorer.merge(mg::Scorer(every_family())));
  for (std::size_t length = 0; length < before.size(); ++length) {
    CHECK_REFUSED("state", scorer.restore(std::span(before).first(length)));
  }
  CHECK(same_bits(scorer.save(), before) && rows.size() == 0);
}

TEST(bad_settings_are_refused) {
  CHECK_REFUSED("alpha_t", mg::Scorer({.perceptual = mg::Perceptual{.alpha_t = 2}}));
  CHECK_REFUSED("band", mg::Scorer({.sobolev = mg::Sobolev{.band = -1}}));
  CHECK_REFUSED("tolerance", mg::Scorer({.surface = mg::Surface{.tolerance = NAN}}));
  CHECK_REFUSED("spacing", mg::Scorer({}, {.spacing = {1, 0}}));
  CHECK_REFUSED("threads", mg::Scorer({}, {.threads = -1}));
  CHECK_REFUSED("suffix", mg::Gauge({{mg::Overlap{}}, {mg::Overlap{}}}));
  const Bytes volume({3, 4, 5});
  CHECK_REFUSED("3D", mg::score(volume.view(), volume.view(), {.laplace = mg::Laplace{}}));
  CHECK_REFUSED("spacing", mg::score(volume.view(), volume.view(), {}, {.spacing = {1, 2}}));
}
