// The overlap table and the assignment.
#include "check.hpp"
#include "image.hpp"

#include <maskgauge/assignment.hpp>
#include <maskgauge/overlap_table.hpp>

TEST(views_and_packed_masks_give_one_table) {
  const Bytes reference = halved(speckled(disc({37, 131}, 18, 60, 17), 40));
  const Bytes prediction = halved(disc({37, 131}, 20, 66, 15));
  const std::array<mg::Label, 1> ignore{2};
  const mg::OverlapTable table = mg::overlap_table(reference.view(), prediction.view(), ignore);
  CHECK(table == mg::overlap_table(mg::PackedMask(reference.view()),
                                   mg::PackedMask(prediction.view()), ignore));
  CHECK(table.scored == reference.size() - std::ranges::count(reference.pixels, 2));
  CHECK(table.reference.size() == 1 && table.prediction.size() == 2);
  CHECK_REFUSED("has the shape", mg::overlap_table(reference.view(), box(1, 2, 1, 2).view()));
}

TEST(a_shared_pixel_counts_for_each_object) {
  mg::MaskBuilder builder({2, 100});
  builder.add_run(0, 80, 1);
  builder.add_run(10, 20, 1);
  builder.add_run(70, 50, 2);
  const mg::PackedMask mask = std::move(builder).finish();
  const mg::OverlapTable table = mg::overlap_table(mask, mask);
  CHECK(table.cells ==
        std::vector<mg::OverlapTable::Cell>{{0, 0, 80}, {0, 1, 10}, {1, 0, 10}, {1, 1, 50}});
  CHECK(table.reference_overlaps && table.prediction_overlaps);
}

TEST(the_assignment_gives_up_the_heaviest_pair_for_a_larger_sum) {
  const std::vector<mg::Candidate> candidates{{0, 0, 5}, {0, 1, 4}, {1, 0, 3}};
  CHECK(mg::best_assignment(2, 3, candidates) == std::vector<std::size_t>{1, 2});
}
