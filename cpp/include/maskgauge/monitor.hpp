// The monitor, which says without a reference how likely a segmenter's mask is to be wrong.
//
// It cannot see a steady, compact mask of the wrong object, nor a part that is missed on every
// frame. Frames are 2D, and memory does not grow with their number. docs/monitor.md has the method.
#pragma once

#include <maskgauge/shape_filter.hpp>

namespace maskgauge {
namespace detail {
class Watcher;
} // namespace detail

/// One object in one frame. Every number is from 0 to 1, and higher is worse.
struct Risk {
  /// The mean of the four parts below. It ranks frames, and is not a probability.
  double risk = 0;
  /// How much the mask changes where the picture does not.
  double unsteadiness = 0;
  /// Bhattacharyya's beta between the mask and its surroundings: 1 if they look and move alike.
  double beta = 0;
  /// How far the colours within the mask are from those that it has had.
  double drift = 0;
  /// How many pieces the mask falls into.
  double fragmentation = 0;
  /// Whether the object was there, and its mask is now empty. Every number is then 1.
  bool vanished = false;
};

struct MonitorOptions {
  /// Called for each frame that comes without a flow of its own.
  FlowFunction estimate_flow{};
  /// For how many frames a LabelMonitor reports a label that has vanished, unless it is the only
  /// one left.
  Index patience = 30;
};

/// Watches one object. One thread at a time; a call that throws leaves the state as it was.
class Monitor {
public:
  explicit Monitor(MonitorOptions options = {});
  Monitor(Monitor&&) noexcept;
  Monitor& operator=(Monitor&&) noexcept;
  ~Monitor();

  /// `mask` is binary, or floats from 0 to 1. `inputs` are those of the default shape filter. Until
  /// the object first shows in a shot, its risk is 0.
  Risk update(const Mask& mask, const FilterInputs& inputs);
  /// Forgets the object and the frame's size. Cuts are found without it.
  void reset();

private:
  std::unique_ptr<detail::Watcher> watcher_;
};

/// A Monitor for each non-zero value of a label image, within the limit of LabelShapeFilter.
class LabelMonitor {
public:
  explicit LabelMonitor(MonitorOptions options = {});
  LabelMonitor(LabelMonitor&&) noexcept;
  LabelMonitor& operator=(LabelMonitor&&) noexcept;
  ~LabelMonitor();

  /// The labels that are present, and those that have lately vanished.
  std::map<Label, Risk> update(const Mask& labels, const FilterInputs& inputs);
  void reset();

private:
  std::unique_ptr<detail::Watcher> watcher_;
};

} // namespace maskgauge
