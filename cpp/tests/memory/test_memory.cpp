#include "../check.hpp"
#include "../image.hpp"
#include "allocations.hpp"

namespace {

const Bytes reference = disc({120, 170}, 60, 80, 40);
const std::array predictions{disc(reference.shape, 62, 85, 36), speckled(reference, 20),
                             Bytes(reference.shape), disc(reference.shape, 20, 20, 15)};

/// Once a scorer has seen each of these frames after each, it scores them in any order without
/// allocating.
template <class Scorer>
void check_steady(Scorer scorer, const mg::Mask& truth, std::span<const Bytes> frames,
                  const mg::FrameOptions& options = {}) {
  const long at_start = allocations::made;
  for (const Bytes& frame : frames) {
    for (const Bytes& next : frames) {
      scorer.update(truth, frame.view(), options);
      scorer.update(truth, next.view(), options);
    }
  }
  const long warmed_up = allocations::made;
  for (const std::size_t frame : {3, 0, 2, 1, 1, 0, 3}) {
    scorer.update(truth, frames[frame].view(), options);
  }
  CHECK(warmed_up > at_start);
  CHECK(allocations::made == warmed_up);
}

/// Fails each allocation of call(state) in turn. The call must then throw std::bad_alloc or cope,
/// and a second try must give what an undisturbed first would have.
template <class Make, class Call> void check_recovery(Make make, Call call) {
  auto undisturbed = make();
  const auto expected = call(undisturbed);
  for (long nth = 0;; ++nth) {
    auto state = make();
    std::optional<std::remove_const_t<decltype(expected)>> result;
    const long failing = allocations::failing = allocations::made + nth;
    try {
      result = call(state);
    } catch (const std::bad_alloc&) {
      result.reset();
    }
    allocations::failing = -1;
    if (allocations::made <= failing) {
      CHECK(nth > 0);
      return;
    }
    CHECK((result ? *result : call(state)) == expected);
  }
}

template <class Call> auto unfailing(Call call) {
  const long failing = allocations::failing.exchange(-1);
  const long made = allocations::made;
  auto result = call();
  allocations::made = made;
  allocations::failing = failing;
  return result;
}

} // namespace

TEST(a_reused_scorer_does_not_allocate) {
  mg::Metrics metrics = every_family();
  metrics.laplace.reset();
  const mg::Reference kept(reference.view());
  const Bytes valid = disc(reference.shape, 60, 100, 55);
  check_steady(mg::Scorer(metrics), reference.view(), predictions);
  check_steady(mg::Scorer(metrics), kept, predictions);
  check_steady(mg::Scorer(metrics, {.spacing = {1, 1.5}}), reference.view(), predictions,
               {.valid = valid.view()});

  std::array labelled = predictions;
  std::ranges::transform(predictions, labelled.begin(), halved);
  check_steady(mg::LabelScorer(metrics), halved(reference).view(), labelled);
  check_steady(mg::LabelScorer({.overlap = mg::Overlap{}}), halved(reference).view(), labelled);
}

TEST(a_scorer_records_a_frame_whole_or_not_at_all) {
  const Bytes first = box(5, 20, 5, 15);
  const Bytes truth = halved(box(5, 20, 10, 30));
  const Bytes found = halved(speckled(box(6, 22, 12, 29), 60));
  const Bytes valid = box(0, 30, 0, 27);
  const auto make = [&] {
    std::pair state(mg::LabelScorer(every_family()), mg::Reference(truth.view()));
    state.first.update(first.view(), first.view());
    return state;
  };
  check_recovery(make, [&](auto& state) {
    if (state.first.next_frame() == 1) {
      state.first.update(state.second, found.view());
    }
    return unfailing([&] { return state.first.save(); });
  });
  const std::vector<mg::Frame> frames{{truth.view(), found.view(), valid.view()},
                                      {first.view(), found.view()}};
  check_recovery(make, [&](auto& state) {
    mg::Table rows;
    state.first.push_all(std::span(frames).subspan(state.first.next_frame() - 1), rows);
    return unfailing([&] { return state.first.save(); });
  });
}

TEST(a_filter_outlives_any_failed_allocation) {
  const auto make = [] {
    mg::LabelShapeFilter filter(0.5);
    filter.update(halved(box(5, 20, 10, 30)).view());
    return filter;
  };
  const Bytes next = halved(box(6, 22, 12, 29));
  check_recovery(make, [&](mg::LabelShapeFilter& filter) {
    const mg::LabelStep step = filter.update(next.view());
    return unfailing([&] {
      Image<float> probability(next.shape);
      step.objects.at(2).write_probability(probability.out());
      return probability;
    });
  });
}

TEST(plain_functions_outlive_any_failed_allocation) {
  check_recovery([] { return Image<float>(reference.shape); },
                 [](Image<float>& image) {
                   mg::signed_distance(predictions[1].view(), image.out());
                   return mg::bhattacharyya(image.view(), reference.view(), {.margin = 5});
                 });
}
