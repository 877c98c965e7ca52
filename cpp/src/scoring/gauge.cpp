#include <maskgauge/gauge.hpp>

#include "base/parallel.hpp"
#include "scoring/frame.hpp"
#include "scoring/label_counts.hpp"
#include "scoring/soft_pair.hpp"

#include <cmath>

namespace maskgauge {
using namespace detail;

namespace {

template <class Visit> void for_each_family(const std::vector<Metric>& metrics, Visit visit) {
  for (const Metric& metric : metrics) {
    std::visit(visit, metric.family);
  }
}

/// Reads a family's scores from a row, and moves `row` past them.
template <class F> typename F::Scores take(const F& /*family*/, const double*& row) {
  typename F::Scores scores;
  F::Scores::fields(scores, [&]<class T>(const char* /*name*/, T& field, Better, Unit) {
    // A summary's row holds means of counts, which are NaN before the first frame.
    const double value = *row++;
    field = static_cast<T>(!std::is_integral_v<T> ? value
                           : std::isnan(value)    ? 0
                                                  : std::round(value));
  });
  return scores;
}

template <class F> std::size_t width_of(const F& /*family*/) {
  std::size_t width = 0;
  const typename F::Scores scores{};
  F::Scores::fields(scores, [&](const auto&... /*field*/) { ++width; });
  return width;
}

template <class S, class Output> void put(const S& scores, Output out) {
  S::fields(scores, [&](const char* /*name*/, auto field, Better, Unit) {
    *out++ = static_cast<double>(field);
  });
}

/// What comes before each part of a Trace. The parts are in the order of label, then of metric.
struct TraceHeader {
  Label label = 0;
  std::size_t metric = 0;
  std::size_t first_value = 0; ///< where the family's scores are, in Measurement::values
  std::size_t bytes = 0;

  [[nodiscard]] auto key() const { return std::pair(label, metric); }
};

/// The `metric` of a first part that holds the frame's ignored pixels.
constexpr std::size_t ignored_part = ~std::size_t{0};

/// Appends a part that `write` fills, unless it writes nothing.
template <class Write> void append_part(TraceHeader header, Trace& trace, Write write) {
  const std::size_t start = trace.size();
  TraceWriter(trace).put(header);
  write();
  header.bytes = trace.size() - start - sizeof header;
  std::memcpy(&trace[start], &header, sizeof header);
  trace.resize(header.bytes > 0 ? trace.size() : start);
}

/// Moves `parts` past the ignored pixels, if there are any, and returns them.
std::span<const std::byte> take_ignored(TraceReader& parts) {
  if (parts.empty() || TraceReader(parts).take<TraceHeader>().metric != ignored_part) {
    return {};
  }
  return parts.take_bytes(parts.take<TraceHeader>().bytes);
}

void append_row(const std::vector<Metric>& metrics, Label label, Pair& pair,
                std::vector<double>& out, Trace& trace) {
  pair.begin_row(label, trace);
  std::size_t metric = 0;
  for_each_family(metrics, [&]<class F>(const F& family) {
    if constexpr (requires { F::traced; }) {
      append_part({label, metric, out.size()}, trace,
                  [&] { put(measure(family, pair), std::back_inserter(out)); });
    } else {
      put(measure(family, pair), std::back_inserter(out));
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

bool is_present(const Pair& pair) {
  return pair.counts().tp + pair.counts().fp + pair.counts().fn > 0;
}

void require_one_object(bool fits) {
  if (!fits) {
    throw std::invalid_argument("a soft mask is one object, and has no labels; score each class's "
                                "levels on their own");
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
  const bool in_reference = pair.counts().tp + pair.counts().fn > 0;
  out.present.push_back(in_reference ? 1 : is_present(pair) ? Measurement::only_predicted : 0);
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
    if (!all || is_present(pair)) {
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

/// The scratch memory for a frame of this shape: the calling thread's own, or else `temporary`.
Workspace& workspace_for(const Dims& shape, Workspace& temporary) {
  double pixels = 1;
  for (const Index length : shape) {
    pixels *= static_cast<double>(length);
  }
  thread_local Workspace kept;
  return pixels <= most_pixels_kept ? kept : temporary;
}

template <class Use> Measurement with_workspace(const Dims& shape, Use use) {
  Workspace temporary;
  Measurement out;
  use(workspace_for(shape, temporary), out);
  return out;
}

void sort_unique(std::vector<Label>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

} // namespace

std::vector<Metric> listed(const Metrics& metrics) {
  std::vector<Metric> list;
  const auto add = [&](const auto& slot) {
    if (slot) {
      list.push_back({*slot});
    }
  };
  std::apply([&](const auto&... slots) { (add(slots), ...); }, Metrics::slots(metrics));
  return list.empty() ? std::vector<Metric>{{Overlap{}}, {Perceptual{}}} : list;
}

Workspace::Workspace() = default;
Workspace::Workspace(Workspace&&) noexcept = default;
Workspace& Workspace::operator=(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;

FrameScratch& Workspace::scratch() {
  if (!scratch_) {
    scratch_ = std::make_unique<FrameScratch>();
  }
  return *scratch_;
}

Gauge::Gauge(std::vector<Metric> metrics, Options options, Objects objects)
    : metrics_(std::move(metrics)), options_(std::move(options)), objects_(std::move(objects)) {
  if (metrics_.empty()) {
    throw InputError(InputError::Kind::option, "metrics is empty",
                     {"name at least one family, such as overlap"});
  }
  check_spacing(options_.spacing);
  check_threads(options_.threads);
  sort_unique(options_.ignore);
  sort_unique(objects_.labels);
  if (objects_.mode == Objects::Mode::binary) {
    objects_.labels = {1};
  }

  for (const Metric& metric : metrics_) {
    const auto add_column = [&](const char* name, auto /*field*/, Better better, Unit unit) {
      const Column column{name + metric.suffix, better, unit};
      if (std::ranges::find(columns_, column.name, &Column::name) != columns_.end()) {
        throw InputError(InputError::Kind::option,
                         "metrics gives two scores the name " + column.name,
                         {"drop one of the families", "give it a suffix"});
      }
      columns_.push_back(column);
    };
    std::visit(
        [&]<class F>(const F& family) {
          check(family);
          if constexpr (requires { F::soft; }) {
            ++soft_families_;
          }
          if constexpr (requires { F::curves; }) {
            curve_values_ += F::curves.size() * F::curve_length;
          }
          const typename F::Scores scores{};
          F::Scores::fields(scores, add_column);
        },
        metric.family);
  }
}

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
  const bool only_counts = std::ranges::all_of(metrics_, [](const Metric& metric) {
    return std::holds_alternative<Overlap>(metric.family);
  });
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

std::vector<Measurement> Gauge::measure_all(std::span<const Frame> frames, Trace& last) const {
  Workspace temporary;
  Workspace* own = &temporary;
  for (const Frame& frame : frames) {
    if (own = &workspace_for(frame.reference.shape(), temporary); own == &temporary) {
      break;
    }
  }
  std::vector<Workspace> workspaces(1);
  std::swap(workspaces[0], *own);
  std::vector<Measurement> measurements = measure_all(frames, last, workspaces);
  std::swap(workspaces[0], *own);
  return measurements;
}

void Gauge::link(const Trace& before, const Trace& now, std::span<double> values) const {
  TraceReader earlier_parts(before);
  std::optional<TraceHeader> earlier;
  std::span<const std::byte> earlier_bytes;
  TraceReader parts(now);
  const std::span<const std::byte> earlier_ignored = take_ignored(earlier_parts);
  const std::span<const std::byte> ignored = take_ignored(parts);
  while (!parts.empty()) {
    const auto header = parts.take<TraceHeader>();
    const std::span<const std::byte> bytes = parts.take_bytes(header.bytes);
    while (!earlier_parts.empty() && (!earlier || earlier->key() < header.key())) {
      earlier = earlier_parts.take<TraceHeader>();
      earlier_bytes = earlier_parts.take_bytes(earlier->bytes);
    }
    if (!earlier || earlier->key() != header.key()) {
      continue;
    }
    TraceReader::require(header.metric < metrics_.size() && header.first_value < values.size());
    const auto link_family = [&]<class F>(const F& family) {
      if constexpr (requires { F::traced; }) {
        const std::span<double> own = values.subspan(header.first_value);
        TraceReader::require(width_of(family) <= own.size());
        const double* row = own.data();
        auto scores = take(family, row);
        detail::link(family, TraceReader(earlier_bytes, earlier_ignored),
                     TraceReader(bytes, ignored), scores);
        put(scores, own.begin());
      }
    };
    std::visit(link_family, metrics_[header.metric].family);
  }
}

void Gauge::check_row(std::span<const double> row) const {
  if (row.size() != columns_.size()) {
    throw std::invalid_argument("a row of " + std::to_string(row.size()) +
                                " scores was given for " + std::to_string(columns_.size()) +
                                " columns; measure it with the same metrics");
  }
}

void Gauge::follow(std::span<const double> before, std::span<double> row) const {
  check_row(before);
  check_row(row);
  const double* earlier = before.data();
  const double* now = row.data();
  for_each_family(metrics_, [&](const auto& family) {
    double* place = row.data() + (now - row.data());
    const auto previous = take(family, earlier);
    auto scores = take(family, now);
    if constexpr (requires { detail::follow(family, previous, scores); }) {
      detail::follow(family, previous, scores);
      put(scores, place);
    }
  });
}

void Gauge::conclude(std::span<const double> curves, std::span<double> means) const {
  check_row(means);
  if (curves.size() != curve_values_) {
    throw std::invalid_argument("the curves were measured with other metrics");
  }
  const double* next = means.data();
  for_each_family(metrics_, [&]<class F>(const F& family) {
    [[maybe_unused]] double* place = means.data() + (next - means.data());
    [[maybe_unused]] auto scores = take(family, next);
    if constexpr (requires { F::curves; }) {
      detail::conclude(family, curves, scores);
      put(scores, place);
      curves = curves.subspan(F::curves.size() * F::curve_length);
    }
  });
}

Scores Gauge::scores(std::span<const double> row) const {
  check_row(row);
  Scores scores;
  const double* next = row.data();
  for_each_family(metrics_, [&]<class F>(const F& family) {
    std::get<std::optional<typename F::Scores>&>(Scores::slots(scores)) = take(family, next);
  });
  return scores;
}

} // namespace maskgauge
