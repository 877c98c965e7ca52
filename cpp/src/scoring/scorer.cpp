#include <maskgauge/scorer.hpp>

namespace maskgauge {

const Table& TableScorer::push(const Mask& reference, const Mask& prediction,
                               const FrameOptions& options) {
  gauge().measure(reference, prediction, options.valid, workspaces_[0], measurement_);
  rows_.clear();
  record(measurement_, options.frame, rows_);
  return rows_;
}

void TableScorer::push_all(std::span<const Frame> frames, Table& out) {
  Trace last = trace();
  std::vector<Measurement> measurements;
  try {
    measurements = gauge().measure_all(frames, last, workspaces_);
  } catch (const FrameError& error) {
    throw error.within("frame " + std::to_string(next_frame() + error.index()));
  }
  // Only the last frame's trace is at hand, so the frames are recorded all or not at all.
  Ledger unchanged = *this;
  try {
    rows_.clear();
    for (std::size_t index = 0; index < frames.size(); ++index) {
      record(measurements[index],
             frames[index].follows ? std::nullopt : std::optional(next_frame() + 1), rows_);
    }
    out.append(rows_);
  } catch (...) {
    Ledger::operator=(std::move(unchanged));
    throw;
  }
  trace() = std::move(last);
}

Scorer::Scorer(const Metrics& metrics, Options options)
    : TableScorer(Gauge(listed(metrics), std::move(options))) {}

const Scores& Scorer::update(const Mask& reference, const Mask& prediction,
                             const FrameOptions& options) {
  scores_ = gauge().scores(push(reference, prediction, options).row(0));
  return scores_;
}

LabelScorer::LabelScorer(const Metrics& metrics, Options options, Objects objects)
    : TableScorer(Gauge(listed(metrics), std::move(options), std::move(objects))) {}

const std::vector<LabelScores>& LabelScorer::update(const Mask& reference, const Mask& prediction,
                                                    const FrameOptions& options) {
  const Table& rows = push(reference, prediction, options);
  scores_.clear();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    scores_.push_back({rows.labels[row], gauge().scores(rows.row(row))});
  }
  return scores_;
}

Scores score(const Mask& reference, const Mask& prediction, const Metrics& metrics, Options options,
             const std::optional<Mask>& valid) {
  const Gauge gauge(listed(metrics), std::move(options));
  return gauge.scores(gauge.measure(reference, prediction, valid, true).values);
}

} // namespace maskgauge
