// One frame's rows, by the quickest way that gives the scores asked for.
#include <maskgauge/gauge.hpp>

#include "scoring/frame.hpp"
#include "scoring/label_counts.hpp"
#include "scoring/rows.hpp"
#include "scoring/soft_pair.hpp"
#include "scoring/trace_parts.hpp"
#include "scoring/workspace.hpp"

#include <iterator>

namespace maskgauge {
using namespace detail;
namespace {

void append_row(const std::vector<Metric>& metrics, Label label, Pair& pair,
                std::vector<double>& out, Trace& trace) {
  pair.begin_row(label, trace);
  std::size_t metric = 0;
  for_each_family(metrics, [&]<class F>(const F& family) {
    if constexpr (requires { F::traced; }) {
      append_part({label, metric, out.size()}, trace,
                  [&] { put_scores(measure(family, pair), std::back_inserter(out)); });
    } else {
      put_scores(measure(family, pair), std::back_inserter(out));
    }
    ++metric;
  });
}

/// Comes before any object's row.
void set_absent(const std::vector<Metric>& metrics, Pair& pair, Measurement& out) {
  append_row(metrics, 0, pair, out.absent, out.trace);
  out.trace.clear();
  bool traced = false;
  for_each_family(metrics, [&]<class F>(const F& /*family*/) {
    if constexpr (requires { F::traced; }) {
      traced = true;
    }
  });
  if (traced && !pair.is_still() && !pair.ignored().box().empty()) {
    append_part({.metric = ignored_part}, out.trace,
                [&] { pair.trace().put_bits(pair.ignored().bits()); });
  }
}

void require_one_object(bool fits) {
  if (!fits) {
    throw InputError(InputError::Kind::option, "a soft mask is one object, and has no labels",
                     {"score each class's levels on their own"});
  }
}

void begin_measurement(const Grid& grid, Measurement& out) {
  out.labels.clear();
  out.present.clear();
  out.values.clear();
  out.absent.clear();
  out.trace.clear();
  out.curves.clear();
  out.diagonal = grid.diagonal() * grid.unit;
}

void add_object(const Gauge& gauge, Label label, Pair& pair, Measurement& out) {
  out.labels.push_back(label);
  out.present.push_back(presence(pair.counts()));
  append_row(gauge.metrics(), label, pair, out.values, out.trace);
}

/// A Tally or LabelCounts, in the form of an OpenFrame.
template <class Counted> struct CountedFrame {
  const Counted& counted;
  FrameScratch& scratch;

  [[nodiscard]] std::span<const Label> labels() const { return counted.labels(); }
  [[nodiscard]] Pair& object(Label label, Label /*same*/) const { return with(counted.of(label)); }
  [[nodiscard]] Pair& no_object() const { return with(counted.of_no_object()); }
  [[nodiscard]] Pair& with(const Counts& counts) const {
    scratch.pair.begin_counts(counts);
    return scratch.pair;
  }
};

template <class Source> void add_objects(const Gauge& gauge, Source frame, Measurement& out) {
  set_absent(gauge.metrics(), frame.no_object(), out);
  const bool all = gauge.objects().mode == Objects::Mode::all;
  for (const Label label : all ? frame.labels() : std::span(gauge.objects().labels)) {
    Pair& pair = frame.object(label, label);
    if (!all || presence(pair.counts()) != 0) {
      add_object(gauge, label, pair, out);
    }
  }
}

/// Whether one overlap table is quicker than a pair of bitmaps for each object.
bool repays_a_table(const Mask& reference, const Mask& prediction, const Objects& objects) {
  constexpr std::size_t many = 128;
  if (reference.view() != nullptr || prediction.view() != nullptr) {
    return false;
  }
  if (objects.mode == Objects::Mode::all) {
    return std::max(reference.packed().values().size(), prediction.packed().values().size()) >=
           many;
  }
  return objects.labels.size() >= many && !std::ranges::binary_search(objects.labels, 0);
}

/// Scores levels as they are for the soft families, and cut for the others.
void add_soft_object(const Gauge& gauge, const Frame& masks, const Grid& grid,
                     FrameScratch& scratch, Measurement& out) {
  require_one_object(gauge.objects().mode == Objects::Mode::binary);
  SoftPair& soft = SoftPair::of(scratch.pair);
  const bool cut = gauge.has_hard_family();
  OpenFrame frame(soft.hard_reference(masks.reference, gauge),
                  cut ? soft.hard_prediction(masks.prediction) : masks.prediction, masks.valid,
                  grid, gauge.options(), true, scratch);
  soft.close();
  set_absent(gauge.metrics(), frame.no_object(), out);
  Pair& pair = cut ? frame.object(1, 1) : frame.no_object();
  soft.open(masks.reference, masks.prediction, pair, out.curves);
  add_object(gauge, 1, pair, out);
  if (gauge.has_soft_family()) {
    out.present.back() = 1;
  }
}

template <class Use> Measurement with_workspace(const Dims& shape, Use use) {
  Workspace temporary;
  Measurement out;
  use(workspace_for(shape, temporary), out);
  return out;
}

} // namespace

void Gauge::measure(const Mask& reference, const Mask& prediction, const std::optional<Mask>& valid,
                    Workspace& workspace, Measurement& out, bool still) const {
  const Grid grid = checked_grid(reference, prediction, valid, options_.spacing);
  begin_measurement(grid, out);
  FrameScratch& scratch = workspace.scratch();
  scratch.pair.set_still(still);
  if (has_soft_family() || reference.soft() != nullptr || prediction.soft() != nullptr) {
    add_soft_object(*this, {reference, prediction, valid}, grid, scratch, out);
    return;
  }
  const bool binary = objects_.mode == Objects::Mode::binary;
  const bool only_counts = needs_only_counts(metrics_);
  if (only_counts && repays_a_table(reference, prediction, objects_)) {
    const LabelCounts counts(overlap_table(reference, prediction, options_.ignore, valid));
    add_objects(*this, CountedFrame<LabelCounts>{counts, scratch}, out);
    return;
  }
  if (!only_counts || valid || reference.view() == nullptr || prediction.view() == nullptr) {
    // Counts are the same in any order of the axes, so run lengths need not be turned.
    const bool as_stored = only_counts && !valid && reference.view() == nullptr;
    const Grid used =
        as_stored ? Grid(reference.shape(), {}, reference.packed().pieces().order()) : grid;
    add_objects(*this, OpenFrame(reference, prediction, valid, used, options_, binary, scratch),
                out);
    return;
  }
  const auto [one, other] = in_reading_order(*reference.view(), *prediction.view());
  if (!binary && !std::ranges::binary_search(objects_.labels, 0) &&
      is_speckle_of_few_labels(other)) {
    const LabelCounts counts(overlap_table(reference, prediction, options_.ignore));
    add_objects(*this, CountedFrame<LabelCounts>{counts, scratch}, out);
  } else if (binary ? options_.ignore.empty() && scratch.tally.count_binary(one, other)
                    : scratch.tally.count(one, other, options_.ignore)) {
    add_objects(*this, CountedFrame<Tally>{scratch.tally, scratch}, out);
  } else {
    add_objects(*this, OpenFrame(one, other, {}, Grid(one.shape, {}), options_, binary, scratch),
                out);
  }
}

Measurement Gauge::measure(const Mask& reference, const Mask& prediction,
                           const std::optional<Mask>& valid, bool still) const {
  return with_workspace(reference.shape(), [&](Workspace& workspace, Measurement& out) {
    measure(reference, prediction, valid, workspace, out, still);
  });
}

Measurement Gauge::measure_pairs(const Mask& reference, const Mask& prediction,
                                 std::span<const std::pair<Label, Label>> pairs,
                                 const std::optional<Mask>& valid) const {
  require_one_object(!has_soft_family() && reference.soft() == nullptr &&
                     prediction.soft() == nullptr);
  return with_workspace(reference.shape(), [&](Workspace& workspace, Measurement& out) {
    OpenFrame frame(reference, prediction, valid, options_, false, workspace.scratch());
    workspace.scratch().pair.set_still(true);
    begin_measurement(frame.grid(), out);
    set_absent(metrics_, frame.no_object(), out);
    for (const auto& [in_reference, in_prediction] : pairs) {
      add_object(*this, in_reference, frame.object(in_reference, in_prediction), out);
    }
  });
}

} // namespace maskgauge
