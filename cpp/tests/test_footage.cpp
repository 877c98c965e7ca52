#include "check.hpp"
#include "image.hpp"

namespace {

const mg::Dims footage_shape{70, 200};

Bytes truth_at(Index time) { return disc(footage_shape, 35, 30 + 3 * time, 20); }

Bytes picture_of(const Bytes& truth) {
  return drawn<std::uint8_t>(footage_shape, [&](Index at) { return 60 + 120 * truth[at]; });
}

/// The truth, with a patch far from it.
Bytes spoilt_at(Index time) {
  const Bytes truth = truth_at(time);
  const Bytes patch = disc(footage_shape, 20, 170, 10);
  return drawn<std::uint8_t>(footage_shape, [&](Index at) { return truth[at] | patch[at]; });
}

Image<float> rightward() {
  return drawn<float>({70, 200, 2}, [](Index at) { return at % 2 == 0 ? 3 : 0; });
}

Bytes written(const mg::FilterStep& step) {
  Bytes mask(step.shape(), 9);
  step.write_mask(mask.out());
  return mask;
}

} // namespace

TEST(the_default_filter_drops_a_passing_patch_with_the_flow_of_its_host) {
  const Image<float> flow = rightward();
  mg::ShapeFilter given;
  mg::ShapeFilter asking({.estimate_flow = [&](const auto&, const auto&, const auto& out) {
    std::ranges::transform(flow.pixels, out.data(), std::negate{}); // It is asked for the way back.
  }});
  mg::FilterStep last;
  for (Index time = 0; time < 8; ++time) {
    const Bytes image = picture_of(truth_at(time));
    const Bytes mask = time == 5 ? spoilt_at(time) : truth_at(time);
    const mg::FilterStep step = given.update(mask.view(), {image.view(), flow.view()});
    CHECK(written(step) == truth_at(time));
    CHECK(written(asking.update(mask.view(), {.image = image.view()})) == truth_at(time));
    CHECK(time == 0 || written(last.revised(step)) == truth_at(time - 1));
    last = step;
  }
  const Bytes mask = truth_at(8);
  CHECK_REFUSED("flow is missing", given.update(mask.view(), {.image = mask.view()}));
  CHECK_REFUSED("image is missing", given.update(mask.view()));
}

TEST(any_flow_in_any_frame_gives_probabilities_and_risks) {
  for (const mg::Dims& shape : {mg::Dims{1, 1}, {1, 70}, {70, 1}, {63, 65}, {0, 5}, {481, 483}}) {
    mg::ShapeFilter filter;
    mg::Monitor monitor;
    mg::FilterStep last;
    const Bytes image(shape, 90);
    for (Index time = 0; time < 6; ++time) {
      const auto flow = drawn<float>({shape[0], shape[1], 2}, [&](Index at) {
        return at % 97 == 5 ? NAN : static_cast<float>((at % 41 - 20) * time * time) / 7;
      });
      const Bytes mask = speckled(disc(shape, 6 * time, 70 - 7 * time, 9 * time), 30);
      const mg::FilterStep step = filter.update(mask.view(), {image.view(), flow.view()});
      Image<float> probability(shape, NAN);
      (time == 0 ? step : last.revised(step)).write_probability(probability.out());
      CHECK(std::ranges::all_of(probability.pixels, [](float p) { return p >= 0 && p <= 1; }));
      const double risk = monitor.update(mask.view(), {image.view(), flow.view()}).risk;
      CHECK(risk >= 0 && risk <= 1);
      last = step;
    }
  }
}

TEST(the_monitor_marks_a_patch_and_a_loss) {
  const Image<float> flow = rightward();
  mg::LabelMonitor monitor;
  const auto risk_of = [&](const Bytes& mask, Index time) {
    return monitor.update(mask.view(), {picture_of(truth_at(time)).view(), flow.view()}).at(1);
  };
  CHECK(risk_of(truth_at(0), 0).risk == 0);
  CHECK(risk_of(truth_at(1), 1).risk < 0.01);
  CHECK(risk_of(spoilt_at(2), 2).risk > 0.3);
  CHECK(risk_of(Bytes(footage_shape), 3).vanished);
}
