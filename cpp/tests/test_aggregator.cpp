#include "check.hpp"
#include "image.hpp"

namespace {
using Row = std::vector<double>;
const std::vector<mg::Column> iou_fp_distance{{"iou", mg::Better::higher, mg::Unit::none},
                                              {"fp", mg::Better::lower, mg::Unit::pixels},
                                              {"distance", mg::Better::lower, mg::Unit::length}};
} // namespace

TEST(an_aggregator_sums_amounts_and_lets_no_spurious_object_improve_a_mean) {
  mg::Aggregator first(iou_fp_distance);
  CHECK(std::isnan(first.means({})[0]));
  first.add_sequences(1);
  first.add_object(Row{1, 10, 40}, 1, false);
  first.add_object(Row{0.5, 4, 60}, 0.5, false);
  CHECK((first.means({}) == Row{0.75, 12, 50}));

  mg::Aggregator second(iou_fp_distance);
  second.add_sequences(1);
  second.add_object(Row{0, 6, 20}, 1, true);
  first.merge(mg::Aggregator(iou_fp_distance, second.state()));
  CHECK((first.means({}) == Row{0.5, 9, 50}));
  CHECK_REFUSED("other columns", first.add_object(Row{1}, 1, false));
}

TEST(object_means_skip_rows_that_do_not_count_and_cap_distances) {
  mg::ObjectMeans means(iou_fp_distance);
  means.add({.frames = {0, 1, 2},
             .labels = {7, 7, 7},
             .counted = {0, 1, 1},
             .diagonals = {50, 50, 50},
             .values = {1, 0, 0, 0.5, 2, 10, 0, 4, INFINITY},
             .spurious = {0, 0, 1}});
  const mg::ObjectMeans::Object& object = means.state().at(7);
  CHECK(object.mean(0) == 0.25 && object.mean(2) == 30 && object.infinite[2] == 1);
  CHECK(object.frames == 2 && !object.spurious);
}

TEST(pools_add_up_counts_and_keep_matches_in_order) {
  mg::Pool counts(mg::Pool::Kind::counts, 1);
  mg::Pool matches(mg::Pool::Kind::matches, 1);
  for (mg::Pool* pool : {&counts, &matches}) {
    pool->add({2, 1}, Row{5});
    pool->add({2, 1}, Row{3});
    pool->merge(pool->state());
  }
  CHECK(counts.state().size() == 1 && counts.state().begin()->second == Row{16});
  Row kept;
  for (const auto& [key, row] : matches.state()) {
    kept.push_back(row[0]);
  }
  CHECK((kept == Row{5, 3, 5, 3}));
}
