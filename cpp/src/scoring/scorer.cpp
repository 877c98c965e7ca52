#include <maskgauge/scorer.hpp>

#include "base/grid.hpp"
#include "base/parallel.hpp"

namespace maskgauge {
using namespace detail;

namespace {

/// The cost of the frames, in pixels.
Index work_in(std::span<const Frame> frames) {
  constexpr Index overhead = 8192;
  Index work = 0;
  for (const Frame& frame : frames) {
    check_shape(frame.reference.shape(), "reference");
    work += overhead + Box{{}, arranged(frame.reference.shape(), Index{1})}.volume();
  }
  return work;
}

} // namespace

const Table& TableScorer::push(const Mask& reference, const Mask& prediction,
                               const FrameOptions& options) {
  gauge().measure(reference, prediction, options.valid, workspaces_[0], measurement_);
  rows_.clear();
  record(measurement_, options.frame, rows_);
  return rows_;
}

void TableScorer::push_all(std::span<const Frame> frames, Table& out) {
  constexpr Index pixels_per_thread = 500'000;
  Options options = gauge().options();
  const int workers = static_cast<int>(std::min<Index>(
      std::ssize(frames), workers_for(options.threads, work_in(frames), pixels_per_thread)));
  options.threads = workers > 1 ? 1 : options.threads;
  const Gauge each(gauge().metrics(), options, gauge().objects());
  workspaces_.resize(std::max(workspaces_.size(), static_cast<std::size_t>(workers)));

  std::vector<Measurement> measurements(frames.size());
  parallel_for(std::ssize(frames), workers, [&](int worker, Index index) {
    const auto place = static_cast<std::size_t>(index);
    const auto& [reference, prediction, valid] = frames[place];
    try {
      each.measure(reference, prediction, valid, workspaces_[static_cast<std::size_t>(worker)],
                   measurements[place]);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("frame " + std::to_string(next_frame() + index) + ": " +
                                  error.what());
    }
  });
  for (const Measurement& measurement : measurements) {
    record(measurement, {}, out);
  }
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
  return gauge.scores(gauge.measure(reference, prediction, valid).values);
}

} // namespace maskgauge
