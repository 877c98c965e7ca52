// The stateful half of scoring: measurements in, in order; temporal terms and summaries out.
#pragma once

#include <maskgauge/aggregator.hpp>
#include <maskgauge/gauge.hpp>

#include <optional>
#include <span>
#include <vector>

namespace maskgauge {

/// Means over frames, then over objects, by the rules of Aggregator. A frame in which an object is
/// in neither mask does not count, unless nothing else was seen. With no frame, the means are NaN.
struct Summary {
  std::vector<double> means;
  std::vector<Index> infinite; ///< how many values were infinite, and counted as the diagonal
  Index objects = 0;
  Index frames = 0;
  std::vector<double> curves{}; ///< the means of Measurement::curves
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
  /// metrics: this one's Objects decide which rows there are. Under Objects::all(), an object has
  /// a row in each frame that counts for it, and in the frame after, where its temporal terms
  /// settle.
  void record(const Measurement& measurement, std::optional<Index> frame, Table& out);
  /// Closes the current objects. The next frame starts a new sequence.
  void end_sequence();
  void reset();
  /// Adds all that `other` has seen, as finished sequences. The settings must be the same.
  void merge(const Ledger& other);

  [[nodiscard]] Summary summary() const;
  /// The row of an object that is in neither mask; empty before the first frame.
  [[nodiscard]] std::vector<double> absent() const { return absent_; }
  /// The current sequence's objects, each with its own summary.
  [[nodiscard]] std::vector<std::pair<Label, Summary>> object_summaries() const;

  /// The state, for a Ledger with the same settings in another process.
  [[nodiscard]] std::vector<double> save() const;
  void restore(std::span<const double> state);

protected:
  /// The last frame's.
  Trace& trace() { return trace_; }

private:
  /// All that is closed.
  struct Totals {
    Aggregator means;
    std::vector<Index> infinite;
    std::vector<double> curves; ///< the sums of the sequences' means
  };

  [[nodiscard]] Totals with_open_sequence() const;
  void list_rows(const Measurement& measurement, Index frame);
  void apply_temporal_terms();

  Gauge gauge_;
  bool count_empty_;
  Totals finished_;
  ObjectMeans objects_;
  std::vector<double> curves_; ///< the sums over the current sequence
  Index frames_ = 0;
  Index open_frames_ = 0; ///< of the current sequence
  std::optional<Index> last_frame_;
  Table before_; ///< the last frame's rows, as they were measured
  std::vector<double> absent_;
  Trace trace_;

  // Scratch memory.
  std::vector<double> linked_;
  Table measured_;
  Table recorded_;
};

} // namespace maskgauge
