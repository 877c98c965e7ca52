// The stateless half of scoring: one frame's scores, before time is taken into account.
#pragma once

#include <maskgauge/errors.hpp>
#include <maskgauge/mask.hpp>
#include <maskgauge/metrics.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace maskgauge {
namespace detail {
struct FrameScratch;
}

struct Options {
  Spacing spacing{};
  /// Reference values whose pixels are not scored.
  std::vector<Label> ignore{};
  /// An upper bound, or all_threads. Results are the same, bit for bit, at any count.
  int threads = 1;
};

/// Which objects a pair of masks holds.
struct Objects {
  enum class Mode : std::uint8_t { binary, all, listed };

  /// One object, labelled 1. Each mask holds zero and at most one other value.
  static Objects binary() { return {Mode::binary, {}}; }
  /// Every non-zero value of either mask, from its first appearance on.
  static Objects all() { return {Mode::all, {}}; }
  /// These values, on every frame; any other is background.
  static Objects listed(std::vector<Label> values) { return {Mode::listed, std::move(values)}; }

  Mode mode;
  std::vector<Label> labels;
  bool operator==(const Objects&) const = default;
};

struct FrameOptions {
  /// A binary mask of the pixels to score.
  std::optional<Mask> valid{};
  /// The frame's number, by default one past the last. A gap restarts the temporal terms.
  std::optional<Index> frame{};
};

struct Frame {
  Mask reference;
  Mask prediction;
  std::optional<Mask> valid{};
  /// Whether it comes directly after the frame before it.
  bool follows = true;
};

/// Bad input in one of several frames.
class FrameError : public InputError {
public:
  FrameError(const InputError& error, Index index) : InputError(error), index_(index) {}
  /// The frame's place among those that were given.
  [[nodiscard]] Index index() const { return index_; }

private:
  Index index_;
};

/// What the temporal terms need of one frame's pixels. It is opaque, but holds no pointer, so it
/// can be sent to another process that runs the same build.
using Trace = std::vector<std::byte>;

/// One frame's scores, a row per object, in the order of Gauge::columns().
struct Measurement {
  static constexpr std::uint8_t only_predicted = 2;

  std::vector<Label> labels;
  std::vector<std::uint8_t>
      present;                  ///< 0 if in neither mask, 1 if in the reference, or only_predicted
  std::vector<double> values;   ///< the rows, one after another
  std::vector<double> absent;   ///< the row of an object that is in neither mask
  double diagonal = 0;          ///< in spacing units
  Trace trace{};                ///< empty if no score needs one, or if it has been used
  std::vector<double> curves{}; ///< those of each family that has some, one after another
};

/// Scratch memory that grows to fit the frames it is used for. One thread at a time.
class Workspace {
public:
  Workspace();
  Workspace(Workspace&&) noexcept;
  Workspace& operator=(Workspace&&) noexcept;
  ~Workspace();
  detail::FrameScratch& scratch();

private:
  std::unique_ptr<detail::FrameScratch> scratch_;
};

/// Validated settings that measure frames. Immutable, so threads may share one.
class Gauge {
public:
  explicit Gauge(std::vector<Metric> metrics, Options options = {},
                 Objects objects = Objects::binary());

  [[nodiscard]] const std::vector<Metric>& metrics() const { return metrics_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Objects& objects() const { return objects_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  /// Whether a family scores levels. Then there is one object, and every frame counts in a mean.
  [[nodiscard]] bool has_soft_family() const { return soft_families_ > 0; }
  [[nodiscard]] bool has_hard_family() const { return soft_families_ < metrics_.size(); }
  /// The size of Measurement::curves.
  [[nodiscard]] std::size_t curve_values() const { return curve_values_; }

  /// Reuses the memory of `workspace` and of `out`. A `still` has no frame before or after it,
  /// which spares its trace.
  void measure(const Mask& reference, const Mask& prediction, const std::optional<Mask>& valid,
               Workspace& workspace, Measurement& out, bool still = false) const;
  /// Uses scratch memory that the calling thread keeps for small frames.
  [[nodiscard]] Measurement measure(const Mask& reference, const Mask& prediction,
                                    const std::optional<Mask>& valid = {},
                                    bool still = false) const;
  /// A row for each (reference label, prediction label), under the reference's label: the way to
  /// score proposals that are yet to be matched with objects. They are scored as stills.
  [[nodiscard]] Measurement measure_pairs(const Mask& reference, const Mask& prediction,
                                          std::span<const std::pair<Label, Label>> pairs,
                                          const std::optional<Mask>& valid = {}) const;

  /// Measures frames in order, sharing them among the threads. The terms that need two frames'
  /// pixels are set, and the traces dropped. `last` is the trace of the frame before the first, or
  /// empty, and becomes the last frame's. Bad input throws FrameError, and leaves `last` alone.
  [[nodiscard]] std::vector<Measurement> measure_all(std::span<const Frame> frames, Trace& last,
                                                     std::vector<Workspace>& workspaces) const;
  [[nodiscard]] std::vector<Measurement> measure_all(std::span<const Frame> frames,
                                                     Trace& last) const;

  /// Sets the terms that need two frames' pixels in `values`, the rows that came with `now`.
  void link(const Trace& before, const Trace& now, std::span<double> values) const;
  /// Applies the other temporal terms to `row`, given the object's measured row a frame earlier.
  void follow(std::span<const double> before, std::span<double> row) const;
  /// Sets the scores in a row of means that are taken from the mean curves.
  void conclude(std::span<const double> curves, std::span<double> means) const;
  /// A row as structs, with counts rounded. Of a family that was asked for twice, the last.
  [[nodiscard]] Scores scores(std::span<const double> row) const;

private:
  void check_row(std::span<const double> row) const;

  std::vector<Metric> metrics_;
  Options options_;
  Objects objects_;
  std::vector<Column> columns_;
  std::size_t soft_families_ = 0;
  std::size_t curve_values_ = 0;
};

} // namespace maskgauge
