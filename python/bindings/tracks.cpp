#include "convert.hpp"

#include <maskgauge/tracks.hpp>

#include <bit>

namespace maskgauge::python {
namespace {

/// Sums travel as rows of numbers, which a report adds up.
using TrackSumsRow = std::array<double, sizeof(TrackSums) / sizeof(double)>;

/// (label, category, area, on_void) for each object, and (row, column, pixels) for each cell.
using TrackedObjects = std::vector<std::tuple<Label, Label, Index, Index>>;
using TrackedCells = std::vector<std::tuple<std::uint32_t, std::uint32_t, Index>>;
using TrackedRows = std::tuple<TrackedObjects, TrackedObjects, TrackedCells>;

TrackedFrame to_tracked_frame(const TrackedRows& rows) {
  TrackedFrame frame;
  for (const auto& [label, category, area, on_void] : std::get<0>(rows)) {
    frame.overlaps.reference.push_back({label, area, on_void});
    frame.reference_categories.push_back(category);
  }
  for (const auto& [label, category, area, on_void] : std::get<1>(rows)) {
    frame.overlaps.prediction.push_back({label, area, on_void});
    frame.prediction_categories.push_back(category);
  }
  for (const auto& [row, column, pixels] : std::get<2>(rows)) {
    frame.overlaps.cells.push_back({row, column, pixels});
  }
  return frame;
}

/// Each category's sums, and (kind, category, first, last, reference, prediction, previous) for
/// each stretch.
using TrackedResult = std::pair<std::map<Label, TrackSumsRow>, std::vector<std::array<Label, 7>>>;

TrackedResult tracked_result(std::span<const TrackedFrame> frames) {
  const TrackedSequence scored = score_tracks(frames);
  TrackedResult result;
  for (const auto& [category, sums] : scored.categories) {
    result.first[category] = std::bit_cast<TrackSumsRow>(sums);
  }
  for (const auto& [kind, category, first, last, reference, prediction, previous] :
       scored.stretches) {
    result.second.push_back(
        {static_cast<Label>(kind), category, first, last, reference, prediction, previous});
  }
  return result;
}

const Topic tracks_topic([](py::module_& module) {
  module.def(
      "pair_tracks", [](const PairedAnnotations& paired) { return pair_tracks(paired); },
      py::call_guard<Unlocked>());
  module.def(
      "pair_tracks", [](const std::vector<OverlapTable>& frames) { return pair_tracks(frames); },
      py::call_guard<Unlocked>());

  module.def(
      "score_tracks",
      [](const PairedAnnotations& paired, int threads) {
        return tracked_result(tracked_frames(paired, threads));
      },
      py::call_guard<Unlocked>());
  module.def(
      "score_tracks",
      [](const std::vector<TrackedRows>& rows) {
        std::vector<TrackedFrame> frames;
        std::ranges::transform(rows, std::back_inserter(frames), to_tracked_frame);
        return tracked_result(frames);
      },
      py::call_guard<Unlocked>());

  py::list figures;
  const TrackScores none;
  TrackScores::fields(none, [&](const char* name, double, Better better, Unit unit) {
    figures.append(py::make_tuple(name, better == Better::higher, unit != Unit::none));
  });
  module.attr("TRACK_FIGURES") = py::tuple(figures);
  module.attr("TRACK_SUMS") = std::tuple_size_v<TrackSumsRow>;
  module.def("track_figures", [](const TrackSumsRow& row) {
    const TrackScores scores = track_scores(std::bit_cast<TrackSums>(row));
    std::vector<double> values;
    TrackScores::fields(scores,
                        [&](const char*, double value, Better, Unit) { values.push_back(value); });
    return values;
  });
});

} // namespace
} // namespace maskgauge::python
