// Many frames at once. Threads take stretches of them, so that few traces are alive at a time.
#include <maskgauge/gauge.hpp>

#include "base/grid.hpp"
#include "base/parallel.hpp"
#include "scoring/workspace.hpp"

namespace maskgauge {
using namespace detail;

namespace {

/// Runs `step` on the frame at `index`, and adds the index to its complaint.
template <class Step> void at_frame(Index index, Step step) {
  try {
    step();
  } catch (const InputError& error) {
    throw FrameError(error, index);
  } catch (const std::invalid_argument& error) {
    throw FrameError({InputError::Kind::other, error.what()}, index);
  }
}

int workers_for(std::span<const Frame> frames, int threads) {
  constexpr Index overhead = 8192;
  constexpr Index pixels_per_thread = 500'000;
  Index work = 0;
  Index index = 0;
  for (const Frame& frame : frames) {
    at_frame(index++, [&] { check_shape(frame.reference.shape(), "reference"); });
    work += overhead + Box{{}, arranged(frame.reference.shape(), Index{1})}.volume();
  }
  return static_cast<int>(
      std::min<Index>(std::ssize(frames), detail::workers_for(threads, work, pixels_per_thread)));
}

/// The traces at the two ends of a stretch, which join it to its neighbours.
struct Ends {
  Trace first;
  Trace last;
};

} // namespace

std::vector<Measurement> Gauge::measure_all(std::span<const Frame> frames, Trace& last,
                                            std::vector<Workspace>& workspaces) const {
  if (frames.empty()) {
    return {};
  }
  const int workers = workers_for(frames, options_.threads);
  Options options = options_;
  options.threads = workers > 1 ? 1 : options.threads;
  const Gauge each(metrics_, options, objects_);
  workspaces.resize(std::max(workspaces.size(), static_cast<std::size_t>(workers)));

  constexpr std::size_t stretches_per_worker = 4;
  const std::size_t stretches =
      workers > 1
          ? std::min(frames.size(), static_cast<std::size_t>(workers) * stretches_per_worker)
          : 1;
  const auto start = [&](std::size_t stretch) { return stretch * frames.size() / stretches; };
  std::vector<Measurement> measurements(frames.size());
  std::vector<Ends> ends(stretches);

  parallel_for(std::ssize(ends), workers, [&](int worker, Index task) {
    const auto stretch = static_cast<std::size_t>(task);
    Trace spare;
    for (std::size_t index = start(stretch); index < start(stretch + 1); ++index) {
      const Frame& frame = frames[index];
      Measurement& out = measurements[index];
      out.trace = std::exchange(spare, {});
      const bool still = !frame.follows && index + 1 < frames.size() && !frames[index + 1].follows;
      at_frame(static_cast<Index>(index), [&] {
        each.measure(frame.reference, frame.prediction, frame.valid,
                     workspaces[static_cast<std::size_t>(worker)], out, still);
      });
      if (frame.follows) {
        if (index == start(stretch) && stretch > 0) {
          ends[stretch].first = out.trace;
        } else {
          link(index == 0 ? last : ends[stretch].last, out.trace, out.values);
        }
      }
      spare = std::exchange(ends[stretch].last, std::exchange(out.trace, {}));
    }
  });
  parallel_for(std::ssize(ends) - 1, workers, [&](int /*worker*/, Index task) {
    const auto stretch = static_cast<std::size_t>(task) + 1;
    link(ends[stretch - 1].last, ends[stretch].first, measurements[start(stretch)].values);
  });
  last = std::move(ends.back().last);
  return measurements;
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

} // namespace maskgauge
