#include <maskgauge/monitor.hpp>

#include "contrast/contrast.hpp"
#include "tracking/footage/alignment.hpp"
#include "tracking/footage/recent_mean.hpp"
#include "tracking/footage/votes.hpp"
#include "tracking/shape_filter/arguments.hpp"

#include <maskgauge/components.hpp>

#include <cmath>

namespace maskgauge {
namespace detail {
namespace {

/// The amount at which each part is a half: a share of the object, of its colours, and a number of
/// pieces beyond the first.
constexpr double middle_disagreement = 0.002;
constexpr double middle_drift = 0.06;
constexpr double middle_pieces = 3;
/// Beta is measured against this many squares around the mask.
constexpr Index beta_margin = 5;

/// One object's earlier frames.
struct Watch {
  Layer votes{{}, background_vote};
  /// Those of the frame before, moved into the same frame as `votes`.
  std::optional<Layer> earlier_votes;
  BinCounts colours{colour_bins};
  RecentMean motion_beta;
  RecentMean unsteadiness;
  RecentMean drift;
  RecentMean fragmentation;
  Index missed = 0;
};

/// A segmenter that has erred lately is likely to be wrong now, even on a frame that looks calm.
double half_remembered(double now, const RecentMean& lately) { return (now + lately.value()) / 2; }

double pieces_beyond_first(const Layer& votes) {
  const Box& box = votes.box();
  std::vector<std::uint8_t> inside;
  inside.reserve(static_cast<std::size_t>(box.volume()));
  for_each_pixel(box, [&](Index y, Index x) { inside.push_back(votes.at(y, x) >= 0 ? 1 : 0); });
  const PackedMask pieces =
      connected_components(View(inside.data(), {box.length(1), box.length(2)}));
  return static_cast<double>(std::max<Index>(std::ssize(pieces.values()) - 1, 0));
}

double unsteadiness(const Picture& picture, const Watch& before, Watch& next) {
  const Box box = (next.votes.box() | arrival(picture, before.votes)).grown(1) & picture.grid.frame;
  const Layer votes = next.votes.within(box);
  const Alignment past(picture, box);
  const auto against = [&](const Layer& moved) {
    return saturated(disagreement(votes, past.forecast(moved)), middle_disagreement);
  };
  next.earlier_votes = std::move(past.moved(before.votes)[0]);
  double now = against(*next.earlier_votes);
  next.unsteadiness = before.unsteadiness.with(now);
  if (before.earlier_votes) {
    // A mask that returns to what it was two frames ago is the mending of an error.
    now = std::min(now, against(past.moved(*before.earlier_votes)[0]));
  }
  return half_remembered(now, next.unsteadiness);
}

} // namespace

class Watcher {
public:
  explicit Watcher(MonitorOptions options)
      : footage_(std::move(options.estimate_flow)), patience_(options.patience) {
    check_patience(patience_);
  }

  /// With `labelled`, each value is an object. Otherwise the one object has the label 1.
  std::map<Label, Risk> update(const Mask& mask, const FilterInputs& inputs, bool labelled) {
    const Dims shape = footage_.begin_frame(shape_, &mask, inputs);
    const Grid grid(shape, {});
    std::optional<PackedMask> labels;
    std::map<Label, const Watch*> objects;
    if (labelled) {
      labels = mask.view() != nullptr ? PackedMask(*mask.view()) : mask.packed();
      for (const Label label : labels->values()) {
        objects[label] = nullptr;
      }
    } else {
      objects[1] = nullptr;
    }
    if (last_ && footage_.picture()->follows(last_)) {
      for (const auto& [label, watch] : watches_) {
        objects[label] = &watch;
      }
    }

    std::map<Label, Risk> risks;
    std::map<Label, Watch> watches;
    Index floats = 0;
    for (const auto& [label, before] : objects) {
      labels ? seen_.read(*labels, label, grid) : seen_.read(mask, grid);
      if (!seen_.shape().mask.box().empty()) {
        risks[label] = assess(before, *inputs.image, grid, watches[label]);
        floats += seen_.shape().mask.box().volume() + Index{colour_bins};
        check_room(floats, objects.size(), shape);
      } else if (before != nullptr && (objects.size() == 1 || before->missed < patience_)) {
        Watch& watch = watches[label] = *before;
        watch.votes = Layer({}, background_vote);
        watch.earlier_votes.reset();
        watch.unsteadiness = watch.unsteadiness.with(1);
        ++watch.missed;
        risks[label] = {1, 1, 1, 1, 1, true};
      }
    }
    footage_.end_frame();
    shape_ = shape;
    last_ = footage_.picture();
    watches_.swap(watches);
    return risks;
  }

  void reset() {
    shape_ = {};
    last_.reset();
    watches_.clear();
  }

private:
  Risk assess(const Watch* before, const AnyView& image, const Grid& grid, Watch& next) {
    const Picture& picture = *footage_.picture();
    next.votes = picture.grid.reduce(votes_of(seen_, grid));
    for_each_pixel(next.votes.box(), [&](Index y, Index x) {
      if (next.votes.at(y, x) > 0) {
        next.colours.add(picture.bin(y, x));
      }
    });
    Risk risk;
    double motion_beta = 1;
    if (before != nullptr) {
      risk.unsteadiness = unsteadiness(picture, *before, next);
      const double drift = saturated(1 - next.colours.likeness(before->colours), middle_drift);
      next.drift = before->drift.with(drift);
      risk.drift = half_remembered(drift, next.drift);
      next.colours.remember(before->colours);
      const double now = picture.motions.count(next.votes).beta();
      next.motion_beta = before->motion_beta.with(now);
      motion_beta = half_remembered(now, next.motion_beta);
      next.fragmentation = before->fragmentation;
    }
    const double fragmentation = saturated(pieces_beyond_first(next.votes), middle_pieces);
    next.fragmentation = next.fragmentation.with(fragmentation);
    risk.fragmentation = half_remembered(fragmentation, next.fragmentation);
    const auto margin = static_cast<double>(beta_margin * picture.grid.factor);
    const double beta = meter_.bhattacharyya(image, grid, seen_.shape().mask, {.margin = margin});
    // NaN where the mask fills the frame. The product is the beta of two independent features.
    risk.beta = std::isnan(beta) ? 1 : beta * motion_beta;
    risk.risk = (risk.unsteadiness + risk.beta + risk.drift + risk.fragmentation) / 4;
    return risk;
  }

  Footage footage_;
  Index patience_;
  Dims shape_;
  std::shared_ptr<const Picture> last_;
  std::map<Label, Watch> watches_;
  Observation seen_;
  ContrastMeter meter_;
};

} // namespace detail

Monitor::Monitor(MonitorOptions options)
    : watcher_(std::make_unique<detail::Watcher>(std::move(options))) {}
Monitor::Monitor(Monitor&&) noexcept = default;
Monitor& Monitor::operator=(Monitor&&) noexcept = default;
Monitor::~Monitor() = default;

Risk Monitor::update(const Mask& mask, const FilterInputs& inputs) {
  const std::map<Label, Risk> risks = watcher_->update(mask, inputs, false);
  return risks.empty() ? Risk{} : risks.begin()->second;
}

void Monitor::reset() { watcher_->reset(); }

LabelMonitor::LabelMonitor(MonitorOptions options)
    : watcher_(std::make_unique<detail::Watcher>(std::move(options))) {}
LabelMonitor::LabelMonitor(LabelMonitor&&) noexcept = default;
LabelMonitor& LabelMonitor::operator=(LabelMonitor&&) noexcept = default;
LabelMonitor::~LabelMonitor() = default;

std::map<Label, Risk> LabelMonitor::update(const Mask& labels, const FilterInputs& inputs) {
  return watcher_->update(labels, inputs, true);
}

void LabelMonitor::reset() { watcher_->reset(); }

} // namespace maskgauge
