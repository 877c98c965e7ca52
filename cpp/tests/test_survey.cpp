// How the values of a label image lie against each other.
#include "check.hpp"
#include "image.hpp"

#include <maskgauge/survey.hpp>

TEST(a_survey_counts_borders_and_neighbours) {
  // A band of 1 down the left side, and a band of 2 beside it.
  const Bytes bands = drawn({10, 70}, [](Index at) {
    return at % 70 < 3 ? 1 : at % 70 < 66 ? 2 : 0;
  });
  const mg::PackedMask mask(bands.view());
  const mg::Survey found = mg::survey(mask, 100);
  CHECK(found.border == 156 && found.values.size() == 2);
  const mg::ValueSurvey& first = found.values[0];
  const mg::ValueSurvey& second = found.values[1];
  CHECK(first.area == 30 && first.on_border == 14 && first.inside == 20 && first.beside_zero == 0);
  CHECK(second.sampled == 630 && second.beside_zero == 10 && second.beside_other == 10);
  CHECK(mg::survey(mask, 0).values[1].sampled == 0);

  const std::array<std::pair<mg::Label, mg::Label>, 1> zeros{{{0, 5}}};
  CHECK(mask.relabeled(zeros).area(5) == 40);
}
