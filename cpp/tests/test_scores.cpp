#include "check.hpp"
#include "plain/plain.hpp"

#include <numeric>

TEST(families_and_transforms_equal_their_plain_versions) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    try {
      plain::compare(drawn({400}, [&](Index) { return random(); }).pixels);
    } catch (const std::exception& error) {
      throw std::runtime_error("seed " + std::to_string(seed) + ": " + error.what());
    }
  }
}

TEST(a_shifted_square_has_its_worked_values) {
  const mg::Scores scores =
      mg::score(box(10, 20, 10, 20).view(), box(10, 20, 12, 22).view(), every_family());
  CHECK(scores.overlap->tp == 80 && scores.overlap->tn == 1080);
  CHECK_NEAR(scores.perceptual->weighted_error, 2.475056, 1e-6);
  CHECK_NEAR(scores.perceptual->weighted_accuracy, 0.774995, 1e-6);
  CHECK_NEAR(scores.sobolev->sobolev, 1.17665, 1e-5);
  CHECK_NEAR(scores.laplace->laplace_mean, 1.089, 0.05);
  CHECK(scores.surface->hausdorff == 2);
}

TEST(error_weights_add_up_to_frame_quality) {
  const Bytes reference = box(10, 20, 10, 20);
  const Bytes prediction = box(10, 20, 12, 22);
  Image<float> weights(reference.shape, -1);
  mg::error_weights(reference.view(), prediction.view(), weights.out());
  CHECK(weights[0] == 0 && weights[15 * 40 + 10] == 1.5);
  CHECK_NEAR(80 / std::accumulate(weights.pixels.begin(), weights.pixels.end(), 80.0),
             mg::score(reference.view(), prediction.view()).perceptual->frame_quality, 1e-6);
}

TEST(weighted_surfaces_count_by_length_and_labels_have_their_own_tolerances) {
  const Bytes reference = box(10, 20, 10, 20);
  const Bytes prediction = box(10, 20, 10, 23);
  const auto nsd = [&](std::map<mg::Label, double> tolerances) {
    const mg::Surface family{.tolerance = 2, .weighted = true, .tolerances = std::move(tolerances)};
    return mg::score(reference.view(), prediction.view(), {.surface = family}).surface->nsd;
  };
  // Each right side is 3 away, but for four pixels of the reference's near the corners.
  const double corner = std::sqrt(0.5);
  CHECK_NEAR(nsd({}), 1 - (9 + 2 * corner + 5) / (36 + 42 + 8 * corner), 1e-12);
  CHECK(nsd({{2, 3}}) == nsd({}) && nsd({{1, 3}}) == 1);
}

TEST(bad_input_says_its_kind_and_a_remedy) {
  try {
    mg::score(box(1, 2, 3, 4).view(), Bytes({3, 3}).view());
    CHECK(false);
  } catch (const mg::InputError& error) {
    CHECK(error.kind() == mg::InputError::Kind::pairing);
    CHECK(error.what() == error.cause() + "; " + error.remedies().at(0));
  }
}

TEST(only_the_families_asked_for_are_set) {
  const Bytes mask = box(10, 20, 10, 20);
  const mg::Scores usual = mg::score(mask.view(), mask.view());
  CHECK(usual.overlap && usual.perceptual && !usual.surface);
  const mg::Scores one = mg::score(mask.view(), mask.view(), {.surface = mg::Surface{}});
  CHECK(one.surface && !one.overlap && !one.perceptual);
}

TEST(laplace_follows_a_limb_past_underflow) {
  constexpr Index length = 2000;
  const auto body = [](Index at) { return at % (length + 20) < 10; };
  const auto limb = [](Index at) {
    return at / (length + 20) == 2 && at % (length + 20) < length + 10;
  };
  const Bytes reference = drawn({5, length + 20}, [&](Index at) { return body(at) || limb(at); });
  const Bytes prediction = drawn(reference.shape, body);
  const auto scores = mg::score(reference.view(), prediction.view(), {.laplace = mg::Laplace{}});
  CHECK_NEAR(scores.laplace->laplace_max, length, 0.02);
}

TEST(laplace_crosses_a_wide_ring) {
  const Bytes inner = disc({200, 210}, 100, 105, 50);
  const Bytes outer = disc({200, 210}, 100, 105, 90);
  const auto scores = mg::score(inner.view(), outer.view(), {.laplace = mg::Laplace{}});
  CHECK_NEAR(scores.laplace->laplace_mean, 40, 0.005);

  const mg::LaplaceField field = mg::laplace_field(inner.view(), outer.view());
  CHECK_NEAR(field.potential[100 * 210 + 175], std::log(70.0 / 50) / std::log(90.0 / 50), 0.02);
  const std::vector<mg::Trajectory> lines = field.trajectories(16);
  CHECK(lines.size() > 50);
  for (const mg::Trajectory& line : lines) {
    CHECK_NEAR(std::hypot(line.front()[0] - 100, line.front()[1] - 105), 50, 0.02);
    CHECK_NEAR(std::hypot(line.back()[0] - 100, line.back()[1] - 105), 90, 0.02);
  }
}

TEST(a_large_frame_equals_the_plain_versions) {
  const Bytes reference = disc({190, 330}, 90, 150, 80);
  const Bytes prediction = speckled(disc(reference.shape, 95, 160, 72), 300);
  const plain::Pair pair{reference, prediction, Bytes(reference.shape, 1), {1, 1}};
  for (const mg::Metric& metric : listed(every_family())) {
    const auto got = mg::Gauge({metric}).measure(reference.view(), prediction.view()).values;
    const auto expected = plain::measure_any(metric.family, pair);
    CHECK(got.size() == expected.size());
    for (std::size_t column = 0; column < got.size(); ++column) {
      CHECK_NEAR(got[column], expected[column], 1e-5);
    }
  }
}
