// Scoring a stream of frames. Bad input throws std::invalid_argument and leaves the scorer as it
// was. Distinct scorers are safe on distinct threads.
#pragma once

#include <maskgauge/gauge.hpp>
#include <maskgauge/ledger.hpp>

#include <optional>
#include <span>
#include <vector>

namespace maskgauge {

/// A Ledger that measures its own frames, in its own scratch memory.
class TableScorer : public Ledger {
public:
  using Ledger::Ledger;

  /// The frame's rows; valid until the next call.
  const Table& push(const Mask& reference, const Mask& prediction,
                    const FrameOptions& options = {});
  /// Appends the frames' rows to `out`, sharing the frames among the threads. A frame that does not
  /// follow the one before it skips a number.
  void push_all(std::span<const Frame> frames, Table& out);

private:
  std::vector<Workspace> workspaces_{1};
  Measurement measurement_;
  Table rows_;
};

/// Scores binary masks.
class Scorer : public TableScorer {
public:
  explicit Scorer(const Metrics& metrics = {}, Options options = {});
  /// The result is valid until the next call.
  const Scores& update(const Mask& reference, const Mask& prediction,
                       const FrameOptions& options = {});

private:
  Scores scores_;
};

struct LabelScores {
  Label label;
  Scores scores;
};

/// Scores label images, each object within its own bounds.
class LabelScorer : public TableScorer {
public:
  explicit LabelScorer(const Metrics& metrics = {}, Options options = {},
                       Objects objects = Objects::all());
  /// By ascending label; valid until the next call.
  const std::vector<LabelScores>& update(const Mask& reference, const Mask& prediction,
                                         const FrameOptions& options = {});

private:
  std::vector<LabelScores> scores_;
};

/// Scores one binary image or volume.
Scores score(const Mask& reference, const Mask& prediction, const Metrics& metrics = {},
             Options options = {}, const std::optional<Mask>& valid = {});

} // namespace maskgauge
