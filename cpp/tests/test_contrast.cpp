#include "check.hpp"
#include "image.hpp"

namespace {

const Bytes object = disc({150, 203}, 70, 100, 50);

Image<float> simulated(double noise) {
  Image<float> image(object.shape);
  mg::simulate(object.view(), {}, noise, 1, image.out());
  return image;
}

} // namespace

TEST(contrast_of_two_gaussians_has_its_closed_form_in_every_type) {
  const Image<float> grey = simulated(10);
  const auto check_as = [&]<class T>(T scale) {
    const auto image =
        drawn<T>(grey.shape, [&](Index at) { return grey[at] * static_cast<float>(scale); });
    // Three equal channels, by a stride of zero.
    const mg::View colour(image.pixels.data(), {150, 203, 3}, {203, 1, 0});
    const double expected = std::exp(-20.0 * 20 / (8 * 10 * 10));
    CHECK_NEAR(mg::bhattacharyya(image.view(), object.view()), expected, 0.04);
    CHECK_NEAR(mg::bhattacharyya(image.view(), object.view(), {.margin = 9}), expected, 0.04);
    CHECK_NEAR(mg::bhattacharyya(colour, object.view()), expected, 0.04);
    CHECK_NEAR(mg::bhattacharyya(colour, object.view(), {.bins = 48}), expected, 0.04);
  };
  check_as(std::uint8_t{1});
  check_as(std::uint16_t{16});
  check_as(std::int32_t{-1000});
  check_as(0.01F);
  check_as(0.01);
}

TEST(colour_has_its_closed_form_in_small_and_large_frames) {
  const auto check_as = [&]<class T>(T /*type*/, const Bytes& mask, Index channels) {
    const mg::Dims shape{mask.shape[0], mask.shape[1], channels};
    std::mt19937 random(1);
    std::normal_distribution<float> noise(100, 10);
    const auto image = drawn<T>(
        shape, [&](Index at) { return noise(random) + (mask[at / channels] ? 12.F : 0.F); });
    const double expected = std::exp(-12.0 * 12 / (8 * 10 * 10) * static_cast<double>(channels));
    CHECK_NEAR(mg::bhattacharyya(image.view(), mask.view()), expected, 0.04);
    CHECK_NEAR(mg::bhattacharyya(image.view(), mask.view(), {.margin = 70}), expected, 0.04);
  };
  for (const Bytes& mask : {object, disc({301, 333}, 150, 220, 110)}) {
    check_as(std::uint8_t{}, mask, 3);
    check_as(std::uint8_t{}, mask, 4);
    check_as(std::uint16_t{}, mask, 2);
    check_as(0.F, mask, 3);
  }
}

TEST(equal_bins_are_plain_counts) {
  const Image<float> grey = simulated(20);
  const Bytes image = drawn(grey.shape, [&](Index at) { return std::clamp(grey[at], 0.F, 255.F); });
  std::vector<Index> inside(32);
  std::vector<Index> outside(32);
  for (Index at = 0; at < image.size(); ++at) {
    ++(object[at] != 0 ? inside : outside)[image[at] / 8];
  }
  const auto histograms = mg::contrast_histograms(image.view(), object.view(), {.bins = 32});
  CHECK(histograms.inside == inside && histograms.outside == outside);
}

TEST(the_bayesian_segmenter_finds_a_noisy_disc) {
  const Image<float> image = simulated(10);
  Bytes found(image.shape);
  mg::bayesian_mask(image.view(), {reinterpret_cast<bool*>(found.pixels.data()), found.shape});
  CHECK(mg::score(object.view(), found.view()).overlap->iou > 0.95);
  Image<float> posterior(image.shape);
  mg::bayesian_posterior(image.view(), posterior.out());
  CHECK(found == drawn(image.shape, [&](Index at) { return posterior[at] > 0.5; }));
}

TEST(bad_images_and_contrast_options_are_refused) {
  Image<float> image = simulated(1);
  CHECK_REFUSED("bins", mg::bhattacharyya(image.view(), object.view(), {.bins = 0}));
  CHECK_REFUSED("noise", mg::simulate(object.view(), {}, -1, 0, image.out()));
  image[5000] = NAN;
  CHECK_REFUSED("NaN", mg::bhattacharyya(image.view(), object.view()));
}
