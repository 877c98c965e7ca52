#include <maskgauge/ledger.hpp>

#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

namespace maskgauge {
namespace {

double capped(double value, Unit unit, double diagonal) {
  return unit == Unit::length           ? std::min(value, diagonal)
         : unit == Unit::squared_length ? std::min(value, diagonal * diagonal)
                                        : value;
}

void check_measurement(const Measurement& measurement, std::size_t width) {
  const std::size_t rows = measurement.labels.size();
  if (measurement.absent.size() != width || measurement.values.size() != rows * width ||
      measurement.present.size() != rows ||
      std::ranges::adjacent_find(measurement.labels, std::greater_equal()) !=
          measurement.labels.end()) {
    throw std::invalid_argument("measurement does not fit; make it with the same metrics, and with "
                                "one row per label, in ascending order");
  }
}

/// Once this returns, the rows can be added without an allocation that might fail half way.
void make_room(Table& table, std::size_t rows, std::size_t values) {
  const auto grow = [](auto& column, std::size_t more) {
    if (column.capacity() - column.size() < more) {
      column.reserve(std::max(column.size() + more, 2 * column.size()));
    }
  };
  grow(table.frames, rows);
  grow(table.labels, rows);
  grow(table.counted, rows);
  grow(table.diagonals, rows);
  grow(table.values, values);
}

} // namespace

void Table::append(const Table& other) {
  make_room(*this, other.size(), other.values.size());
  const auto extend = [](auto& own, const auto& more) {
    own.insert(own.end(), more.begin(), more.end());
  };
  extend(frames, other.frames);
  extend(labels, other.labels);
  extend(counted, other.counted);
  extend(diagonals, other.diagonals);
  extend(values, other.values);
}

void Table::clear() {
  frames.clear();
  labels.clear();
  counted.clear();
  diagonals.clear();
  values.clear();
}

Ledger::Ledger(Gauge gauge, bool count_empty)
    : gauge_(std::move(gauge)), count_empty_(count_empty), finished_(no_sums()) {}

Ledger::Sums Ledger::no_sums() const {
  const std::size_t width = gauge_.columns().size();
  return {std::vector<double>(width), std::vector<Index>(width), 0};
}

void Ledger::record(const Measurement& measurement, std::optional<Index> frame, Table& out) {
  const std::size_t width = gauge_.columns().size();
  check_measurement(measurement, width);
  if (last_frame_ && frame.value_or(std::numeric_limits<Index>::max()) <= *last_frame_) {
    throw std::invalid_argument("frame " + std::to_string(frame.value_or(*last_frame_)) +
                                " came after frame " + std::to_string(*last_frame_) +
                                "; give frames in ascending order, or call end_sequence() first");
  }
  const Index number = frame ? *frame : next_frame();
  const bool consecutive = last_frame_ && number - 1 == *last_frame_;

  const bool all = gauge_.objects().mode == Objects::Mode::all;
  // Every allocation comes first, so that a frame is recorded whole or not at all.
  std::map<Label, Track> newcomers;
  for (const Label label : all ? measurement.labels : gauge_.objects().labels) {
    if (!tracks_.contains(label)) {
      newcomers.emplace(label, Track{no_sums(), {}}).first->second.before.reserve(width);
    }
  }
  const std::size_t rows = tracks_.size() + newcomers.size();
  make_room(out, rows, rows * width);
  absent_.reserve(width);
  linked_ = measurement.values;
  if (consecutive) {
    gauge_.link(trace_, measurement.trace, linked_);
  }
  trace_ = measurement.trace;

  tracks_.merge(newcomers);
  std::size_t row = 0;
  for (auto& [label, track] : tracks_) {
    while (row < measurement.labels.size() && measurement.labels[row] < label) {
      ++row;
    }
    const bool measured = row < measurement.labels.size() && measurement.labels[row] == label;
    out.frames.push_back(number);
    out.labels.push_back(label);
    out.counted.push_back(count_empty_ || (measured && measurement.present[row] != 0) ? 1 : 0);
    out.diagonals.push_back(measurement.diagonal);
    record_row(track,
               measured ? std::span<const double>(linked_).subspan(row * width, width)
                        : std::span(measurement.absent),
               consecutive, out);
  }
  absent_ = measurement.absent;
  last_frame_ = number;
  ++frames_;
}

void Ledger::record_row(Track& track, std::span<const double> measured, bool consecutive,
                        Table& out) {
  out.values.insert(out.values.end(), measured.begin(), measured.end());
  const std::span<double> row = std::span(out.values).last(measured.size());
  if (consecutive && !track.before.empty()) {
    gauge_.follow(track.before, row);
  }
  track.before.assign(measured.begin(), measured.end());
  if (out.counted.back() == 0) {
    return;
  }
  for (std::size_t column = 0; column < row.size(); ++column) {
    track.sums.values[column] +=
        capped(row[column], gauge_.columns()[column].unit, out.diagonals.back());
    track.sums.infinite[column] += std::isinf(row[column]) ? 1 : 0;
  }
  ++track.sums.count;
}

void Ledger::Sums::add(const Sums& other, double divisor) {
  for (std::size_t column = 0; column < values.size(); ++column) {
    values[column] += other.values[column] / divisor;
    infinite[column] += other.infinite[column];
  }
}

Ledger::Sums Ledger::all_objects() const {
  Sums sums = finished_;
  for (const auto& [label, track] : tracks_) {
    if (track.sums.count > 0) {
      sums.add(track.sums, static_cast<double>(track.sums.count));
      ++sums.count;
    }
  }
  return sums;
}

void Ledger::end_sequence() {
  finished_ = all_objects();
  tracks_.clear();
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
  const Sums sums = other.all_objects();
  if (absent_.empty()) {
    absent_ = other.absent_;
  }
  finished_.add(sums, 1);
  finished_.count += sums.count;
  frames_ += other.frames_;
}

Summary Ledger::means_of(const Sums& sums) const {
  Summary summary{sums.values, sums.infinite};
  for (std::size_t column = 0; column < summary.means.size(); ++column) {
    double& mean = summary.means[column];
    mean = sums.count > 0    ? mean / static_cast<double>(sums.count)
           : absent_.empty() ? std::nan("")
                             : absent_[column];
  }
  return summary;
}

Summary Ledger::summary() const {
  const Sums sums = all_objects();
  Summary summary = means_of(sums);
  summary.objects = sums.count;
  summary.frames = frames_;
  return summary;
}

std::vector<std::pair<Label, Summary>> Ledger::object_summaries() const {
  std::vector<std::pair<Label, Summary>> summaries;
  for (const auto& [label, track] : tracks_) {
    Summary& summary = summaries.emplace_back(label, means_of(track.sums)).second;
    summary.objects = track.sums.count > 0 ? 1 : 0;
    summary.frames = track.sums.count;
  }
  return summaries;
}

std::vector<double> Ledger::save() const {
  std::vector<double> state;
  const auto put = [&](Index number) { // In halves, each of which a double holds exactly.
    state.push_back(static_cast<double>(number >> 32));
    state.push_back(static_cast<double>(number & 0xffffffff));
  };
  const auto put_row = [&](const std::vector<double>& row) {
    put(std::ssize(row));
    state.insert(state.end(), row.begin(), row.end());
  };
  const auto put_sums = [&](const Sums& sums) {
    put_row(sums.values);
    std::ranges::for_each(sums.infinite, put);
    put(sums.count);
  };
  put(frames_);
  put(last_frame_ ? 1 : 0);
  put(last_frame_.value_or(0));
  put(std::ssize(trace_) / 8);
  for (std::size_t place = 0; place + 8 <= trace_.size(); place += 8) {
    Index word = 0;
    std::memcpy(&word, &trace_[place], 8);
    put(word);
  }
  put_row(absent_);
  put_sums(finished_);
  put(std::ssize(tracks_));
  for (const auto& [label, track] : tracks_) {
    put(label);
    put_sums(track.sums);
    put_row(track.before);
  }
  return state;
}

void Ledger::restore(std::span<const double> state) {
  const auto require = [](bool fits) {
    if (!fits) {
      throw std::invalid_argument("state is damaged, or was saved with other metrics");
    }
  };
  const auto take = [&] {
    require(state.size() >= 2 && std::abs(state[0]) <= 0x1p31 && std::abs(state[1]) < 0x1p32);
    const Index number = static_cast<Index>(state[0]) << 32 | static_cast<Index>(state[1]);
    state = state.subspan(2);
    return number;
  };
  const auto take_row = [&](bool may_be_empty) {
    const auto size = static_cast<std::size_t>(take());
    require(size <= state.size() &&
            (size == gauge_.columns().size() || (may_be_empty && size == 0)));
    const std::span<const double> row = state.first(size);
    state = state.subspan(size);
    return std::vector(row.begin(), row.end());
  };
  const auto take_sums = [&] {
    Sums sums = no_sums();
    sums.values = take_row(false);
    std::ranges::generate(sums.infinite, take);
    sums.count = take();
    return sums;
  };

  Ledger restored(gauge_, count_empty_);
  restored.frames_ = take();
  const bool open = take() != 0;
  const Index last_frame = take();
  restored.last_frame_ = open ? std::optional(last_frame) : std::nullopt;
  for (Index left = take(); left > 0; --left) {
    const Index word = take();
    const auto bytes = std::as_bytes(std::span(&word, 1));
    restored.trace_.insert(restored.trace_.end(), bytes.begin(), bytes.end());
  }
  restored.absent_ = take_row(true);
  restored.finished_ = take_sums();
  for (Index left = take(); left > 0; --left) {
    Track& track = restored.tracks_[take()];
    track.sums = take_sums();
    track.before = take_row(true);
  }
  require(state.empty());
  *this = std::move(restored);
}

} // namespace maskgauge
