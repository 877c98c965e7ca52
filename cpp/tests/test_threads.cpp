#include "check.hpp"
#include "image.hpp"

#include <future>

namespace {

/// Runs task(0) to task(7) at once, and rethrows what they throw.
template <class Task> void on_eight_threads(Task task) {
  std::vector<std::future<void>> running(8);
  for (std::size_t thread = 0; thread < running.size(); ++thread) {
    running[thread] = std::async(std::launch::async, task, static_cast<Index>(thread));
  }
  for (std::future<void>& each : running) {
    each.get();
  }
}

/// Enough work for the library to start threads.
const mg::Dims large{1500, 1500};

} // namespace

TEST(distinct_objects_are_safe_on_distinct_threads) {
  const Bytes reference = disc({90, 130}, 45, 60, 30);
  const auto work = [&](Index thread) {
    mg::Scorer scorer(every_family());
    mg::ShapeFilter filter(0.5);
    Image<float> image(reference.shape);
    std::vector<double> results;
    for (Index frame = 0; frame < 3; ++frame) {
      const Bytes prediction = speckled(disc(reference.shape, 45, 55 + thread, 28 + frame), 99);
      scorer.update(reference.view(), prediction.view());
      mg::signed_distance(prediction.view(), image.out());
      results.push_back(mg::bhattacharyya(image.view(), reference.view()));
      results.push_back(filter.update(prediction.view()).position.x);
    }
    return std::pair(scorer.save(), results);
  };
  std::array<decltype(work(0)), 8> together;
  on_eight_threads([&](Index thread) { together[thread] = work(thread); });
  for (Index thread = 0; thread < 8; ++thread) {
    CHECK(together[thread] == work(thread));
  }
}

TEST(threads_may_share_a_gauge_and_a_reference) {
  const Bytes mask = disc({90, 130}, 45, 60, 30);
  const mg::Reference reference(mask.view());
  const mg::Gauge gauge(listed(every_family()));
  on_eight_threads([&](Index thread) {
    const Bytes prediction = disc(mask.shape, 45, 55 + thread, 28);
    const auto expected = all_scores(mask.view(), prediction.view());
    for (int repeat = 0; repeat < 5; ++repeat) {
      CHECK(same_bits(gauge.measure(reference, prediction.view()).values, expected));
    }
  });
}

TEST(the_thread_count_changes_no_bit_of_a_transform) {
  const Bytes flat = speckled(disc(large, 700, 800, 650), 5000);
  for (const mg::Dims& shape : {large, {100, 150, 150}}) {
    const mg::View mask(flat.pixels.data(), shape);
    Image<float> alone(shape);
    Image<float> shared(shape);
    mg::signed_distance(mask, alone.out());
    mg::signed_distance(mask, shared.out(), {.threads = 3});
    CHECK(same_bits(alone.pixels, shared.pixels));
  }
}

TEST(the_thread_count_changes_no_bit_of_a_score) {
  const Bytes reference = disc(large, 750, 750, 740);
  const Bytes prediction = speckled(disc(large, 752, 750, 738), 5000);
  CHECK(same_bits(all_scores(reference.view(), prediction.view(), 3),
                  all_scores(reference.view(), prediction.view())));

  Image<float> image(large);
  mg::simulate(reference.view(), {}, 10, 1, image.out());
  const Bytes bytes = drawn(large, [&](Index at) { return image[at]; });
  const auto with_channels = [&](Index apart) {
    return drawn({large[0], large[1], 3},
                 [&](Index at) { return bytes[(at / 3 + at % 3 * apart) % bytes.size()]; });
  };
  const Bytes grey = with_channels(0);
  const Bytes colour = with_channels(1);
  for (const mg::AnyView& view : {mg::AnyView(image.view()), mg::AnyView(bytes.view()),
                                  mg::AnyView(grey.view()), mg::AnyView(colour.view())}) {
    CHECK(mg::bhattacharyya(view, reference.view(), {.threads = 3}) ==
          mg::bhattacharyya(view, reference.view()));
  }
}

TEST(a_batch_on_threads_equals_its_frames_in_turn) {
  const Bytes reference = disc({400, 500}, 200, 250, 60);
  const std::array predictions{disc(reference.shape, 203, 250, 58), speckled(reference, 900)};
  mg::Scorer in_turn(every_family());
  std::vector<mg::Frame> frames;
  mg::Table expected;
  for (std::size_t frame = 0; frame < 12; ++frame) {
    frames.push_back({reference.view(), predictions[frame % 3 % 2].view()});
    expected.append(in_turn.push(frames.back().reference, frames.back().prediction));
  }
  mg::Scorer batched(every_family(), {.threads = 3});
  mg::Table rows;
  batched.push_all(frames, rows);
  CHECK(same_bits(rows.values, expected.values) && same_bits(batched.save(), in_turn.save()));

  const Bytes labels = halved(reference);
  frames[4].prediction = frames[9].prediction = labels.view();
  CHECK_REFUSED("frame 16", batched.push_all(frames, rows));
}
