#include <maskgauge/ledger.hpp>

#include <algorithm>
#include <functional>
#include <limits>

namespace maskgauge {
namespace {

void check_measurement(const Measurement& measurement, const Gauge& gauge) {
  const std::size_t width = gauge.columns().size();
  const std::size_t rows = measurement.labels.size();
  if (measurement.absent.size() != width || measurement.values.size() != rows * width ||
      measurement.present.size() != rows || measurement.curves.size() != gauge.curve_values() ||
      std::ranges::adjacent_find(measurement.labels, std::greater_equal()) !=
          measurement.labels.end()) {
    throw std::invalid_argument("measurement does not fit; make it with the same metrics, and with "
                                "one row per label, in ascending order");
  }
}

/// Turns the summary's sums of so many curves into means, and sets the scores that follow from
/// them.
void conclude(const Gauge& gauge, Index count, Summary& summary) {
  if (summary.curves.empty()) {
    return;
  }
  for (double& value : summary.curves) {
    value /= static_cast<double>(count);
  }
  gauge.conclude(summary.curves, summary.means);
}

/// Finds ascending labels in a list of ascending labels.
class Finder {
public:
  explicit Finder(std::span<const Label> labels) : labels_(labels) {}

  std::optional<std::size_t> operator()(Label label) {
    while (place_ < labels_.size() && labels_[place_] < label) {
      ++place_;
    }
    return place_ < labels_.size() && labels_[place_] == label ? std::optional(place_)
                                                               : std::nullopt;
  }

private:
  std::span<const Label> labels_;
  std::size_t place_ = 0;
};

} // namespace

Ledger::Ledger(Gauge gauge, bool count_empty)
    : gauge_(std::move(gauge)), count_empty_(count_empty),
      finished_{Aggregator(gauge_.columns()), std::vector<Index>(gauge_.columns().size()),
                std::vector<double>(gauge_.curve_values())},
      objects_(gauge_.columns()), curves_(gauge_.curve_values()) {}

void Ledger::record(const Measurement& measurement, std::optional<Index> frame, Table& out) {
  check_measurement(measurement, gauge_);
  if (last_frame_ && frame.value_or(std::numeric_limits<Index>::max()) <= *last_frame_) {
    throw std::invalid_argument("frame " + std::to_string(frame.value_or(*last_frame_)) +
                                " came after frame " + std::to_string(*last_frame_) +
                                "; give frames in ascending order, or call end_sequence() first");
  }
  const Index number = frame ? *frame : next_frame();
  const bool consecutive = last_frame_ && number - 1 == *last_frame_;

  linked_ = measurement.values;
  if (consecutive) {
    gauge_.link(trace_, measurement.trace, linked_);
  }
  list_rows(measurement, number);
  recorded_ = measured_;
  if (consecutive) {
    apply_temporal_terms();
  }
  // Nothing after `add` allocates, so that a frame is recorded whole or not at all.
  out.make_room_for(recorded_);
  absent_.reserve(measurement.absent.size());
  trace_.reserve(measurement.trace.size());
  objects_.add(recorded_);

  out.append(recorded_);
  std::ranges::transform(curves_, measurement.curves, curves_.begin(), std::plus());
  std::swap(before_, measured_);
  absent_ = measurement.absent;
  trace_ = measurement.trace;
  last_frame_ = number;
  ++open_frames_;
  ++frames_;
}

void Ledger::list_rows(const Measurement& measurement, Index frame) {
  const std::size_t width = measurement.absent.size();
  measured_.clear();
  Finder find_row(measurement.labels);
  const auto add_row = [&](Label label) {
    const std::optional<std::size_t> row = find_row(label);
    const std::uint8_t present = row ? measurement.present[*row] : 0;
    const std::span<const double> values =
        row ? std::span<const double>(linked_).subspan(*row * width, width)
            : std::span(measurement.absent);
    measured_.frames.push_back(frame);
    measured_.labels.push_back(label);
    measured_.counted.push_back(count_empty_ || present != 0 ? 1 : 0);
    measured_.spurious.push_back(!count_empty_ && present == Measurement::only_predicted ? 1 : 0);
    measured_.diagonals.push_back(measurement.diagonal);
    measured_.values.insert(measured_.values.end(), values.begin(), values.end());
  };

  const bool all = gauge_.objects().mode == Objects::Mode::all;
  const std::vector<Label>& labels = all ? measurement.labels : gauge_.objects().labels;
  auto next = labels.begin();
  for (std::size_t earlier = 0; all && earlier < before_.size(); ++earlier) {
    const Label label = before_.labels[earlier];
    for (; next != labels.end() && *next < label; ++next) {
      add_row(*next);
    }
    if (before_.counted[earlier] != 0 && (next == labels.end() || *next != label)) {
      add_row(label);
    }
  }
  std::for_each(next, labels.end(), add_row);
}

void Ledger::apply_temporal_terms() {
  const std::size_t width = gauge_.columns().size();
  Finder find_earlier(before_.labels);
  for (std::size_t index = 0; index < recorded_.size(); ++index) {
    const std::span<double> row = std::span(recorded_.values).subspan(index * width, width);
    if (const std::optional<std::size_t> earlier = find_earlier(recorded_.labels[index])) {
      gauge_.follow(before_.row(*earlier), row);
    } else if (objects_.state().contains(recorded_.labels[index])) {
      gauge_.follow(absent_, row); // It has come back.
    }
  }
}

Ledger::Totals Ledger::with_open_sequence() const {
  Totals totals = finished_;
  totals.means.add_sequences(open_frames_ > 0 ? 1 : 0);
  for (std::size_t index = 0; open_frames_ > 0 && index < curves_.size(); ++index) {
    totals.curves[index] += curves_[index] / static_cast<double>(open_frames_);
  }
  std::vector<double> means(totals.infinite.size());
  for (const auto& [label, object] : objects_.state()) {
    if (object.frames == 0) {
      continue;
    }
    for (std::size_t column = 0; column < means.size(); ++column) {
      means[column] = object.mean(column);
    }
    totals.means.add_object(means,
                            static_cast<double>(object.frames) / static_cast<double>(open_frames_),
                            object.spurious);
    std::ranges::transform(object.infinite, totals.infinite, totals.infinite.begin(), std::plus());
  }
  return totals;
}

void Ledger::end_sequence() {
  finished_ = with_open_sequence();
  objects_.clear();
  std::ranges::fill(curves_, 0);
  before_.clear();
  open_frames_ = 0;
  last_frame_.reset();
  trace_.clear();
}

void Ledger::reset() { *this = Ledger(gauge_, count_empty_); }

void Ledger::merge(const Ledger& other) {
  const Gauge& theirs = other.gauge_;
  const char* difference = gauge_.metrics() != theirs.metrics()                   ? "metrics"
                           : gauge_.objects() != theirs.objects()                 ? "labels"
                           : gauge_.options().ignore != theirs.options().ignore   ? "ignore"
                           : gauge_.options().spacing != theirs.options().spacing ? "spacing"
                           : count_empty_ != other.count_empty_                   ? "count_empty"
                                                                                  : nullptr;
  if (difference != nullptr) {
    throw std::invalid_argument(std::string("other differs in its ") + difference +
                                "; merge only scorers that have the same settings");
  }
  const Totals totals = other.with_open_sequence();
  if (absent_.empty()) {
    absent_ = other.absent_;
  }
  finished_.means.merge(totals.means);
  std::ranges::transform(totals.infinite, finished_.infinite, finished_.infinite.begin(),
                         std::plus());
  std::ranges::transform(totals.curves, finished_.curves, finished_.curves.begin(), std::plus());
  frames_ += other.frames_;
}

Summary Ledger::summary() const {
  const Totals totals = with_open_sequence();
  const Aggregator::State& state = totals.means.state();
  Summary summary{totals.means.means(absent_), totals.infinite, state.objects + state.spurious,
                  frames_, totals.curves};
  conclude(gauge_, state.sequences, summary);
  return summary;
}

std::vector<std::pair<Label, Summary>> Ledger::object_summaries() const {
  std::vector<std::pair<Label, Summary>> summaries;
  for (const auto& [label, object] : objects_.state()) {
    Summary summary{object.sums, object.infinite, object.frames > 0 ? 1 : 0, object.frames};
    summary.infinite.resize(summary.means.size());
    for (std::size_t column = 0; column < summary.means.size(); ++column) {
      summary.means[column] = object.mean(column);
    }
    summary.curves = curves_;
    conclude(gauge_, open_frames_, summary);
    summaries.emplace_back(label, std::move(summary));
  }
  return summaries;
}

} // namespace maskgauge
