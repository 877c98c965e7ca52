#include "check.hpp"

#include <maskgauge/detection_scorer.hpp>
#include <maskgauge/rle.hpp>
#include <maskgauge/tracks.hpp>

namespace mg = maskgauge;

namespace {

mg::RunMask rectangle(double left, double right) {
  mg::RunMask mask;
  mask.reset(10, 20);
  mg::draw_polygon(std::array{left, 0.0, right, 0.0, right, 10.0, left, 10.0}, mask);
  return mask;
}

} // namespace

TEST(polygons_runs_and_arrays_give_the_same_mask) {
  const std::array<std::uint8_t, 6> pixels{0, 1, 1, 0, 1, 0};
  const mg::RunMask dense = mg::to_runs(mg::View(pixels.data(), {2, 3}));
  mg::RunMask read;
  mg::read_segmentation(R"({"counts": [2, 3, 1], "size": [2, 3]})", read);
  CHECK(dense.area() == 3 && read.area() == 3 && mg::common_pixels(dense, read) == 3);
  CHECK(rectangle(-5, 4).area() == 40);
  mg::RunMask rest = rectangle(0, 10);
  rest.subtract(rectangle(3, 5));
  CHECK(rest.area() == 80 && mg::common_pixels(rest, rectangle(2, 6)) == 20);
  CHECK_REFUSED("the frame is [2, 3]",
                mg::read_segmentation(R"({"size": [3, 2], "counts": "6"})", read));
}

TEST(a_confident_false_detection_halves_the_precision) {
  const std::vector truth{rectangle(0, 10)};
  const std::vector found{rectangle(0, 8), rectangle(12, 20)};
  const std::vector<mg::InstanceInfo> object(1);
  const std::vector<mg::InstanceInfo> ranked{{.confidence = 0.5}, {.confidence = 0.9}};
  mg::DetectionScorer first;
  first.update({truth, object}, {found, ranked}, 1);
  CHECK_NEAR(first.summary().overall.ap(), 0.7 * 0.5, 1e-12); // 7 thresholds lie within IoU 0.8.

  mg::DetectionScorer second;
  second.update({truth, object}, {}, 2);
  first.merge(second);
  CHECK_NEAR(first.summary().overall.ap(), 0.7 * 0.5 * 51 / 101, 1e-12);
  CHECK(first.summary().categories.at(0).references == 2);
  CHECK_REFUSED("given twice", first.merge(second));
}

TEST(a_track_that_changes_its_id_is_one_switch) {
  const std::array<std::uint8_t, 2> truth{1, 0};
  std::vector<mg::TrackedFrame> frames;
  for (const std::uint8_t track : {4, 4, 9, 9}) {
    const std::array<std::uint8_t, 2> found{track, 0};
    frames.push_back(
        {mg::overlap_table(mg::View(truth.data(), {1, 2}), mg::View(found.data(), {1, 2}))});
  }
  const mg::TrackedSequence scored = mg::score_tracks(frames);
  const mg::TrackScores scores = mg::track_scores(scored.categories.at(1));
  CHECK_NEAR(scores.hota, std::sqrt(0.5), 1e-12);
  CHECK(scores.id_switches == 1 && scores.motsa == 0.75 && scores.idf1 == 0.5);
  const mg::TrackStretch& last = scored.stretches.back();
  CHECK(last.kind == mg::TrackStretch::Kind::id_switch && last.first == 2 && last.previous == 4);
}

TEST(mots_text_names_its_bad_lines) {
  const mg::MotsText text = mg::read_mots_text("0 1 1 2 2 04\n0 2 1 2 2 31\n", "a.txt");
  CHECK(text.annotations.of(0).size() == 2);
  CHECK_REFUSED("a.txt, line 2: it overlaps a.txt, line 1",
                mg::tracked_frames({text.annotations, text.annotations, {{0, 0, text.size}}}));
}
