#include <maskgauge/matching.hpp>

#include <maskgauge/errors.hpp>

#include "base/grid.hpp"
#include "base/parallel.hpp"
#include "base/sort_unique.hpp"
#include "matching/pairing.hpp"
#include "scoring/capped.hpp"

#include <map>

namespace maskgauge {
using namespace detail;

namespace {

using LabelPair = std::pair<Label, Label>;

/// Two masks whose values are instances, and which of their pixels are void.
struct Instances {
  Mask reference;
  Mask prediction;
  std::optional<Mask> valid;
  Options options;

  [[nodiscard]] OverlapTable table() const {
    return overlap_table(reference, prediction, options.ignore, valid, options.threads);
  }
};

/// A label that stands for an empty mask on either side. A gauge would take zero for the
/// background.
Label unused_label(const OverlapTable& table, std::span<const Label> ignore) {
  const auto is_used = [&](Label label) {
    return std::ranges::binary_search(table.reference, label, {}, &OverlapTable::Object::label) ||
           std::ranges::binary_search(table.prediction, label, {}, &OverlapTable::Object::label) ||
           std::ranges::find(ignore, label) != ignore.end();
  };
  Label label = -1;
  while (is_used(label)) {
    --label;
  }
  return label;
}

/// Fills in each matching's values, and returns the frame's diagonal. A pair that several
/// thresholds share is measured once.
double measure_pairs(const std::vector<Metric>& metrics, const Instances& masks,
                     const OverlapTable& table, std::span<Matching> matchings) {
  const Label nothing = unused_label(table, masks.options.ignore);
  const auto labels_of = [&](const InstancePair& pair) {
    return LabelPair(pair.reference != 0 ? pair.reference : nothing,
                     pair.prediction != 0 ? pair.prediction : nothing);
  };
  std::vector<LabelPair> distinct;
  for (const Matching& matching : matchings) {
    std::ranges::transform(matching.pairs, std::back_inserter(distinct), labels_of);
  }
  sort_unique(distinct);

  const Gauge gauge(metrics, masks.options, Objects::all());
  const Measurement measured =
      gauge.measure_pairs(masks.reference, masks.prediction, distinct, masks.valid);
  const Index width = std::ssize(gauge.columns());
  for (Matching& matching : matchings) {
    for (const InstancePair& pair : matching.pairs) {
      const Index row = std::ranges::lower_bound(distinct, labels_of(pair)) - distinct.begin();
      const auto first = measured.values.begin() + row * width;
      matching.values.insert(matching.values.end(), first, first + width);
    }
  }
  return measured.diagonal;
}

std::vector<MatchTotals> add_up(const Matching& matching, std::span<const Column> columns,
                                double diagonal) {
  std::map<Label, MatchTotals> by_category;
  auto value = matching.values.begin();
  for (const InstancePair& pair : matching.pairs) {
    MatchTotals& totals = by_category[pair.category];
    totals.category = pair.category;
    totals.matched.resize(columns.size());
    totals.unmatched.resize(columns.size());
    ++(pair.reference == 0 ? totals.fp : pair.prediction == 0 ? totals.fn : totals.tp);
    totals.iou += pair.iou;
    totals.dice += pair.dice;
    auto sum = (pair.iou > 0 ? totals.matched : totals.unmatched).begin();
    for (const Column& column : columns) {
      *sum++ += capped(*value++, column.unit, diagonal);
    }
  }
  std::vector<MatchTotals> all;
  all.reserve(by_category.size());
  for (auto& [category, totals] : by_category) {
    all.push_back(std::move(totals));
  }
  return all;
}

/// Completes matchings whose pairs are set.
void score_pairs(const std::optional<Gauge>& gauge, const Instances& masks,
                 const OverlapTable& table, std::span<Matching> matchings) {
  const double diagonal = gauge ? measure_pairs(gauge->metrics(), masks, table, matchings) : 0;
  for (Matching& matching : matchings) {
    matching.totals =
        add_up(matching, gauge ? gauge->columns() : std::span<const Column>(), diagonal);
  }
}

} // namespace

Matcher::Matcher(MatchRule rule, std::vector<Metric> metrics, Options options)
    : rule_(std::move(rule)), options_(std::move(options)) {
  if (rule_.thresholds.empty()) {
    throw InputError(InputError::Kind::option, "threshold is empty",
                     {"give at least one, such as 0.5"});
  }
  for (const double threshold : rule_.thresholds) {
    check_between(threshold, 0, 1, "threshold");
  }
  check_spacing(options_.spacing);
  check_threads(options_.threads);
  for (const Metric& metric : metrics) {
    if (const auto* surface = std::get_if<Surface>(&metric.family);
        surface != nullptr && !surface->tolerances.empty()) {
      throw InputError(InputError::Kind::option,
                       "tolerances are by label, but an instance's label is only its number",
                       {"give one tolerance"});
    }
  }
  if (!metrics.empty()) {
    gauge_.emplace(std::move(metrics), options_, Objects::all());
  }
}

std::span<const Column> Matcher::columns() const {
  return gauge_ ? gauge_->columns() : std::span<const Column>();
}

std::vector<Matching> Matcher::match(const Mask& reference, const Mask& prediction,
                                     const std::optional<Mask>& valid) const {
  Instances masks{reference, prediction, valid, options_};
  std::optional<PackedMask> reference_parts;
  std::optional<PackedMask> predicted_parts;
  if (rule_.components) {
    const auto parts_of = [&](const Mask& mask, const char* name, std::span<const Label> aside) {
      return connected_components(mask, rule_.connectivity, aside, name);
    };
    masks.reference = reference_parts.emplace(parts_of(reference, "reference", options_.ignore));
    masks.prediction = predicted_parts.emplace(parts_of(prediction, "prediction", {}));
    std::ranges::replace_if(
        masks.options.ignore, [](Label value) { return value != 0; }, set_aside);
  }
  const OverlapTable table = masks.table();
  std::vector<Matching> matchings(rule_.thresholds.size());
  for (std::size_t index = 0; index < matchings.size(); ++index) {
    matchings[index].pairs = pair_instances(table, rule_.by, rule_.thresholds[index]);
  }
  score_pairs(gauge_, masks, table, matchings);
  return matchings;
}

Matching Matcher::match_segments(const Mask& reference, std::span<const Segment> reference_segments,
                                 const Mask& prediction,
                                 std::span<const Segment> predicted_segments) const {
  Instances masks{reference, prediction, {}, options_};
  masks.options.ignore = {0};
  const OverlapTable table = masks.table();
  Matching matching;
  matching.pairs = pair_segments(table, reference_segments, predicted_segments);
  score_pairs(gauge_, masks, table, {&matching, 1});
  return matching;
}

} // namespace maskgauge
