// Classes and instances.
#include "check.hpp"
#include "image.hpp"

#include <maskgauge/brats2023.hpp>
#include <maskgauge/cityscapes.hpp>
#include <maskgauge/matching.hpp>
#include <maskgauge/packed_tools.hpp>

namespace {

Bytes line(std::initializer_list<std::uint8_t> values) {
  return drawn({1, std::ssize(values)}, [&](Index at) { return values.begin()[at]; });
}

} // namespace

TEST(a_confusion_matrix_adds_up_frames) {
  mg::Confusion confusion({0, 1, 2}, {255});
  confusion.update(line({0, 0, 1, 255}).view(), line({0, 1, 1, 2}).view());
  CHECK_REFUSED("prediction holds 7", confusion.update(line({0, 1}).view(), line({0, 7}).view()));
  confusion.merge(confusion);
  Image<Index> matrix({3, 3}, -1);
  confusion.matrix(matrix.out());
  CHECK(matrix.pixels == std::vector<Index>{2, 2, 0, 0, 2, 0, 0, 0, 0});
  CHECK(confusion.summary().miou == 0.5 && std::isnan(confusion.class_scores()[2].iou));
}

TEST(cityscapes_weighs_small_instances_as_large_ones) {
  const Bytes prediction = line({26, 26, 26, 0});
  Image<std::uint16_t> instances({1, 4}, 26000);
  instances.pixels[3] = 26001;
  mg::Confusion pixels = mg::cityscapes::confusion();
  pixels.update(line({26, 26, 26, 26}).view(), prediction.view());
  const auto found = mg::cityscapes::found_instances(instances.view(), prediction.view());
  const auto scores = mg::cityscapes::scores(pixels, found);
  CHECK(scores.miou == 0.75 && scores.iiou == 0.5);
}

TEST(components_are_matched_and_scored) {
  const mg::Matcher matcher({.thresholds = {0.5, 0.8}, .components = true}, {{mg::Surface{}}});
  const auto found = matcher.match(line({1, 1, 1, 0, 1}).view(), line({0, 9, 9, 0, 0}).view());
  const mg::MatchScores scores = mg::match_scores(found[0].totals[0]);
  CHECK(scores.tp == 1 && scores.fn == 1 && scores.values[0] == 1);
  CHECK_NEAR(scores.pq, 4.0 / 9, 1e-15);
  CHECK(found[1].pairs.size() == 3 && found[1].totals[0].tp == 0);
}

TEST(a_crowd_excuses_predictions_of_its_category) {
  const Bytes reference = line({1, 1, 1, 1, 2});
  const Bytes prediction = line({3, 3, 4, 4, 5});
  const std::vector<mg::Segment> listed{{1, 7, true}, {2, 7}};
  const std::vector<mg::Segment> predicted{{3, 7}, {4, 8}, {5, 7}};
  const mg::Matcher matcher;
  const auto found = matcher.match_segments(reference.view(), listed, prediction.view(), predicted);
  CHECK(found.totals[0].tp == 1 && found.totals[0].fp == 0 && found.totals[1].fp == 1);
  CHECK_REFUSED("no pixel",
                matcher.match_segments(reference.view(), listed, prediction.view(), listed));
}

TEST(brats_2023_charges_for_a_false_lesion) {
  const Bytes reference = drawn({5, 5, 30}, [](Index at) { return at % 30 < 4 ? 1 : 0; });
  const Bytes prediction =
      drawn({5, 5, 30}, [](Index at) { return at % 30 < 4 || at == 29 ? 1 : 0; });
  const auto scores = mg::brats2023::score(reference.view(), prediction.view());
  CHECK(scores.tp == 1 && scores.fp == 1 && scores.dice == 0.5 && scores.hd95 == 187);
}

TEST(erasing_drops_what_is_left_empty) {
  const mg::PackedMask left =
      mg::erased(mg::PackedMask(line({1, 1, 2}).view()), mg::PackedMask(line({0, 9, 9}).view()), 9);
  CHECK(left.values().size() == 1 && left.area(1) == 1 && mg::stored_bytes(left) > 0);
}
