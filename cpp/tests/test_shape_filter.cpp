#include "check.hpp"
#include "image.hpp"

namespace {

const mg::Dims frame{70, 200};

Bytes mask_of(const mg::FilterStep& step) {
  Bytes mask(step.shape(), 9);
  step.write_mask(mask.out());
  return mask;
}

} // namespace

TEST(a_moving_disc_is_followed_without_lag_and_coasts_on) {
  mg::ShapeFilter filter(0.3);
  mg::FilterStep step;
  for (Index time = 0; time < 40; ++time) {
    step = filter.update(disc(frame, 35, 30 + 3 * time, 20).view());
  }
  CHECK(step.status == mg::TrackStatus::corrected);
  CHECK_NEAR(step.velocity.x, 3, 0.02);
  step = filter.coast();
  CHECK(step.status == mg::TrackStatus::coasting);
  CHECK(mg::score(disc(frame, 35, 150, 20).view(), mask_of(step).view()).overlap->iou > 0.97);

  Image<float> deformation({70, 200, 2});
  step.write_deformation(deformation.out());
  CHECK(std::ranges::all_of(deformation.pixels, [](float each) { return std::abs(each) < 0.5; }));
}

TEST(gain_one_returns_any_measurement_in_any_frame) {
  for (const mg::Dims& shape : {mg::Dims{1, 1}, {1, 70}, {70, 1}, {2, 2}, {63, 65}, {0, 5}}) {
    mg::ShapeFilter exact(1);
    mg::ShapeFilter smooth(0.4);
    const auto flow = drawn<float>({shape[0], shape[1], 2}, [](Index at) { return at % 41 - 20; });
    for (Index time = 0; time < 14; ++time) {
      const Bytes measured = speckled(disc(shape, 6 * time, 70 - 7 * time, 3 * time), 30);
      CHECK(mask_of(exact.update(measured.view())) == measured);

      const auto soft = drawn<float>(shape, [&](Index at) { return 0.1 + 0.8 * measured[at]; });
      Image<float> probability(shape, NAN);
      smooth.update(soft.view(), {.flow = flow.view()}).write_probability(probability.out());
      CHECK(std::ranges::all_of(probability.pixels, [](float p) { return p >= 0 && p <= 1; }));
    }
  }
}

TEST(a_schedule_follows_the_contrast) {
  const mg::GainSchedule schedule({0.2, 0.8}, {1, 0.25});
  CHECK_NEAR(schedule(0.5), 0.625, 1e-12);
  const Bytes mask = disc(frame, 35, 60, 20);
  mg::ShapeFilter filter(schedule);
  CHECK(filter.update(mask.view(), {.image = mask.view()}).gain == 1);
  const mg::FilterStep blind = filter.update(mask.view(), {.image = Bytes(frame, 7).view()});
  CHECK(blind.contrast == 1 && blind.gain == 0.25);
  CHECK_REFUSED("image", filter.update(mask.view()));
  CHECK_REFUSED("gain", mg::GainSchedule(1.5));
}

TEST(each_label_is_filtered_alone) {
  const Bytes labels = halved(disc(frame, 35, 100, 30));
  mg::LabelShapeFilter filter(0.5);
  filter.update(labels.view());
  const mg::LabelStep step = filter.update(labels.view());
  Bytes written(frame);
  step.write_labels(written.out());
  CHECK(step.objects.size() == 2 && written == labels);
  CHECK_REFUSED("shape", filter.update(box(1, 5, 1, 5).view()));
}
