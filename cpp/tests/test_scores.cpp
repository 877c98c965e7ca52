#include "check.hpp"
#include "plain/plain.hpp"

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
    const auto expected =
        std::visit([&](const auto& family) { return plain::measure(family, pair); }, metric.family);
    CHECK(got.size() == expected.size());
    for (std::size_t column = 0; column < got.size(); ++column) {
      CHECK_NEAR(got[column], expected[column], 1e-5);
    }
  }
}
