// Totals and scores travel as rows of floats, which NumPy stacks and a report's pools add up.
#include "fields.hpp"
#include "gauge.hpp"
#include "metrics.hpp"

#include <maskgauge/brats2023.hpp>
#include <maskgauge/matching.hpp>

namespace maskgauge::python {
namespace {

/// A row of totals holds category, tp, fp, fn, iou and dice, and then the families' two sums.
constexpr Index own_totals = 6;

/// (pairs as columns, the families' rows, the rows of totals).
py::tuple matching_tuple(const Matching& matching, Index width) {
  std::vector<double> totals;
  for (const MatchTotals& each : matching.totals) {
    for (const Index count : {each.category, each.tp, each.fp, each.fn}) {
      totals.push_back(static_cast<double>(count));
    }
    totals.insert(totals.end(), {each.iou, each.dice});
    totals.insert(totals.end(), each.matched.begin(), each.matched.end());
    totals.insert(totals.end(), each.unmatched.begin(), each.unmatched.end());
  }
  return py::make_tuple(fields_columns(matching.pairs),
                        as_rows(matching.values, std::ssize(matching.pairs), width),
                        as_rows(totals, std::ssize(matching.totals), own_totals + 2 * width));
}

MatchTotals to_totals(std::span<const double> row) {
  const auto count = [&](std::size_t column) { return static_cast<Index>(row[column]); };
  const auto first = row.begin() + own_totals;
  const auto middle = first + (row.end() - first) / 2;
  return {count(0), count(1), count(2),        count(3),
          row[4],   row[5],   {first, middle}, {middle, row.end()}};
}

/// The scores of each group of rows of totals, and then their mean: a row for each.
py::array grouped_scores(const Numbers<double>& totals, const std::vector<std::size_t>& group_of,
                         std::size_t groups, bool pooled) {
  std::vector<std::vector<MatchTotals>> members(groups);
  std::size_t index = 0;
  for_each_row(totals, own_totals,
               [&](auto row) { members.at(group_of.at(index++)).push_back(to_totals(row)); });
  const auto width = static_cast<std::size_t>((totals.shape(1) - own_totals) / 2);
  const MatchTotals nothing{.matched = std::vector<double>(width),
                            .unmatched = std::vector<double>(width)};
  std::vector<MatchScores> scores;
  for (const std::vector<MatchTotals>& group : members) {
    MatchTotals sum = nothing;
    std::vector<MatchScores> each{match_scores(nothing)};
    for (const MatchTotals& member : group) {
      pooled ? sum.merge(member) : each.push_back(match_scores(member));
    }
    scores.push_back(pooled ? match_scores(sum) : mean_scores(each));
  }
  scores.push_back(groups > 0 ? mean_scores(scores) : match_scores(nothing));
  std::vector<double> values;
  for (const MatchScores& each : scores) {
    MatchScores::fields(each, [&](const char* /*name*/, auto value) {
      values.push_back(static_cast<double>(value));
    });
    values.insert(values.end(), each.values.begin(), each.values.end());
  }
  return as_rows(values, std::ssize(scores), std::ssize(values) / std::ssize(scores));
}

Matcher make_matcher(py::handle metrics, const std::vector<double>& thresholds, bool by_dice,
                     bool components, int connectivity, py::handle ignore, py::handle spacing,
                     py::handle threads) {
  return Matcher(
      {thresholds, by_dice ? MatchRule::By::dice : MatchRule::By::iou, components, connectivity},
      to_metrics(metrics), {to_spacing(spacing), to_labels(ignore, "ignore"), to_threads(threads)});
}

using SegmentTuples = std::vector<std::tuple<Label, Label, bool>>;

std::vector<Segment> to_segments(const SegmentTuples& tuples) {
  std::vector<Segment> segments;
  segments.reserve(tuples.size());
  for (const auto& [id, category, crowd] : tuples) {
    segments.push_back({id, category, crowd});
  }
  return segments;
}

py::dict score_brats2023(py::handle reference, py::handle prediction, int dilation,
                         double ignored_volume, py::handle spacing, py::handle threads) {
  const HeldFrame frame(reference, prediction, py::none());
  const Spacing sizes = to_spacing(spacing);
  const int most_threads = to_threads(threads);
  brats2023::Scores scores;
  {
    const Unlocked unlocked;
    scores = brats2023::score(frame.reference, frame.prediction, {dilation, ignored_volume}, sizes,
                              most_threads);
  }
  return fields_dict(scores);
}

const Topic matching_topic([](py::module_& module) {
  module.def("brats2023", score_brats2023);
  module.def("connected_components", [](py::handle mask, int connectivity) {
    const HeldMask held(mask, "mask");
    const Unlocked unlocked;
    return connected_components(held, connectivity);
  });
  module.def("match_scores", grouped_scores);
  module.def("match_score_names", [] { return py::tuple(fields_dict(MatchScores{})); });

  py::class_<Matcher>(module, "Matcher")
      .def(py::init(&make_matcher))
      .def_property_readonly("columns",
                             [](const Matcher& self) {
                               return std::vector(self.columns().begin(), self.columns().end());
                             })
      .def("match",
           [](const Matcher& self, py::handle reference, py::handle prediction, py::handle valid) {
             const HeldFrame frame(reference, prediction, valid);
             std::vector<Matching> matchings;
             {
               const Unlocked unlocked;
               matchings = self.match(frame.reference, frame.prediction, frame.valid.if_given());
             }
             py::list tuples;
             for (const Matching& matching : matchings) {
               tuples.append(matching_tuple(matching, std::ssize(self.columns())));
             }
             return tuples;
           })
      .def("match_segments",
           [](const Matcher& self, py::handle reference, const SegmentTuples& reference_segments,
              py::handle prediction, const SegmentTuples& predicted_segments) {
             const HeldFrame frame(reference, prediction, py::none());
             Matching matching;
             {
               const Unlocked unlocked;
               matching = self.match_segments(frame.reference, to_segments(reference_segments),
                                              frame.prediction, to_segments(predicted_segments));
             }
             return matching_tuple(matching, std::ssize(self.columns()));
           });
});

} // namespace
} // namespace maskgauge::python
