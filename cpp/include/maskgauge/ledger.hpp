// The stateful half of scoring: measurements in, in order; temporal terms and summaries out.
#pragma once

#include <maskgauge/gauge.hpp>

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace maskgauge {

/// A row per frame and object.
struct Table {
  std::vector<Index> frames;
  std::vector<Label> labels;
  std::vector<std::uint8_t> counted; ///< whether the row counts toward its object's mean
  std::vector<double> diagonals;     ///< the most that a distance counts for in a mean
  std::vector<double> values;        ///< the rows, one after another

  [[nodiscard]] std::size_t size() const { return labels.size(); }
  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    const std::size_t width = values.size() / size();
    return std::span(values).subspan(index * width, width);
  }
  void append(const Table& other);
  void clear();
};

/// Means over frames, then over objects, by column. A frame in which an object is in neither mask
/// does not count, unless nothing else was seen. With no frame at all, the means are NaN.
struct Summary {
  std::vector<double> means;
  std::vector<Index> infinite; ///< how many values were infinite, and counted as the diagonal
  Index objects = 0;
  Index frames = 0;
};

/// Memory follows the objects of the current sequence, not the frames.
class Ledger {
public:
  /// With `count_empty`, frames in which an object is in neither mask count too, as in DAVIS.
  explicit Ledger(Gauge gauge, bool count_empty = false);

  [[nodiscard]] const Gauge& gauge() const { return gauge_; }
  [[nodiscard]] bool counts_empty() const { return count_empty_; }
  /// The number that the next frame gets, unless it is given one.
  [[nodiscard]] Index next_frame() const { return last_frame_.value_or(-1) + 1; }

  /// Appends the frame's rows to `out`. The measurement may come from another Gauge with the same
  /// metrics: this one's Objects decide which rows there are.
  void record(const Measurement& measurement, std::optional<Index> frame, Table& out);
  /// Closes the current objects. The next frame starts a new sequence.
  void end_sequence();
  void reset();
  /// Adds all that `other` has seen, as finished sequences. The settings must be the same.
  void merge(const Ledger& other);

  [[nodiscard]] Summary summary() const;
  /// The current sequence's objects, each with its own summary.
  [[nodiscard]] std::vector<std::pair<Label, Summary>> object_summaries() const;

  /// The state, for a Ledger with the same settings in another process.
  [[nodiscard]] std::vector<double> save() const;
  void restore(std::span<const double> state);

protected:
  /// The last frame's.
  Trace& trace() { return trace_; }

private:
  /// Sums by column over `count` frames, or over `count` objects' means.
  struct Sums {
    std::vector<double> values;
    std::vector<Index> infinite;
    Index count = 0;

    void add(const Sums& other, double divisor);
  };
  struct Track {
    Sums sums;
    std::vector<double> before; ///< the last frame's measured row; empty before the first
  };

  [[nodiscard]] Sums no_sums() const;
  [[nodiscard]] Sums all_objects() const;
  [[nodiscard]] Summary means_of(const Sums& sums) const;
  void record_row(Track& track, std::span<const double> measured, bool consecutive, Table& out);

  Gauge gauge_;
  bool count_empty_;
  std::map<Label, Track> tracks_;
  std::optional<Index> last_frame_;
  Sums finished_;
  std::vector<double> absent_;
  Index frames_ = 0;
  Trace trace_;
  std::vector<double> linked_;
};

} // namespace maskgauge
