#include "tracking/shape_filter/gain_tracker.hpp"

#include "base/kernels/dispatch.hpp"
#include "tracking/shape_filter/arguments.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

/// An object coasts through empty masks only while the prediction would have kept this much weight
/// against them.
constexpr double least_weight = 0.25;

/// Position is an average over the whole contour, so it earns more trust than any one pixel.
double position_gain(double gain) { return 1 - std::pow(1 - gain, 3); }

/// How far the cells move when the object does. They stay lined up with its rounded position.
Point whole_pixels(Vector2 position, Vector2 motion) {
  return rounded(to_vector(rounded(position + motion)) - to_vector(rounded(position)));
}

} // namespace

GainTracker::GainTracker(GainSchedule gain, const FilterOptions& options)
    : weigher_(std::move(gain)), options_(options) {
  check_between(options.k21, 0, 1, "k21");
  check_between(options.k22, 0, 1, "k22");
  check_patience(options.patience);
}

Dims GainTracker::begin_frame(const Dims& known, const Mask* measurement,
                              const FilterInputs& inputs) {
  shape_ = checked_frame_shape(known, measurement, inputs, !weigher_.fixed());
  grid_ = Grid(shape_, {});
  return shape_;
}

FilterStep GainTracker::advance(const FilterStep& last, bool observed, const FilterInputs& inputs) {
  const Track* before = last.track_.get();
  const Shape& seen = seen_.shape();
  const bool measured = observed && !seen.log_odds.empty();
  FilterStep step;
  step.shape_ = shape_;
  step.gain = weigher_.highest_gain();

  const bool tracking = before != nullptr && !before->support.empty();
  predicted_.mask.clear();
  if (tracking) {
    predict(last);
  }
  if (!measured && predicted_.mask.box().empty()) {
    return step;
  }

  const std::shared_ptr<Track> next = pool_.take();
  if (!measured) {
    weigher_.weigh(predicted_.mask, grid_, inputs, step);
    if (!outlasts(before->missed + 1, observed, step.gain)) {
      return step;
    }
    coast(last, step, *next);
  } else if (!tracking) {
    weigher_.weigh(seen.mask, grid_, inputs, step);
    start({}, step, *next);
  } else {
    const auto residual = register_nearby(predicted_, seen, Vector2{} - last.velocity, moments_);
    // One measurement far from the prediction is an outlier. Two that agree are the object.
    const auto leap = residual || before->matched
                          ? std::nullopt
                          : register_anywhere(before->measured.mask, seen.mask);
    if (leap) {
      weigher_.weigh(seen.mask, grid_, inputs, step);
      start(*leap, step, *next);
    } else {
      correct(last, residual, inputs, step, *next);
    }
  }
  list_contour(*next);
  step.track_ = next;
  return step;
}

void GainTracker::predict(const FilterStep& last) {
  const Track& before = *last.track_;
  const Point offset = whole_pixels(last.position, last.velocity);
  predicted_.log_odds = after_move(before.shape.log_odds, last.velocity, offset);
  const Box staying = moved(grid_.frame(), -offset);
  predicted_.contour.clear();
  for (const Cell& cell : before.contour) {
    if (covers(staying, cell.y + cell_side / 2, cell.x + cell_side / 2)) {
      predicted_.contour.push_back(cell);
    }
  }
  Bitmap& mask = predicted_.mask;
  mask.clear(moved(before.shape.mask.box(), offset).grown(cell_side) & grid_.frame());
  mask.apply(BitOp::unite, before.shape.mask, -offset);
  kernels<FieldKernels>().threshold_cells(predicted_.log_odds, before.contour, mask.writable());
  mask.shrink();
}

/// Gives `next` a window for the last shape after `motion`, which also covers `also`, and the
/// deformation field on it. The shape is then interpolated only once a frame, which limits blur.
Moved GainTracker::carry(const FilterStep& last, Vector2 motion, const Box& also,
                         Track& next) const {
  const Track& before = *last.track_;
  const Point offset = whole_pixels(last.position, motion);
  // The old place is kept in, so that an object that comes in over the frame's edge stays on it.
  const Box reach = (before.support | moved(before.support, offset)).grown(cell_side);
  const Box cells = cells_around((reach | also) & grid_.frame(), rounded(last.position + motion));
  next.shape.log_odds.allocate(cells, grid_.frame());
  next.deformation.assign(before.deformation, offset, cells);
  return after_move(before.shape.log_odds, motion, offset);
}

bool GainTracker::outlasts(Index missed, bool observed, double gain) const {
  return missed <= options_.patience &&
         (!observed || (missed <= most_empty_frames &&
                        std::pow(1 - gain, static_cast<double>(missed)) >= least_weight));
}

void GainTracker::start(Vector2 velocity, FilterStep& step, Track& next) {
  const Shape& seen = seen_.shape();
  step.status = TrackStatus::started;
  step.position = centroid(seen.mask);
  step.velocity = velocity;
  const Box cells = cells_around(seen.log_odds.plane().box, rounded(step.position));
  next.shape.log_odds.allocate(cells, grid_.frame());
  next.deformation.clear(cells);
  const Moved measured{seen.log_odds.plane()};
  blend(nullptr, &measured, 1, next);
  keep_measurement({}, 1, next);
  next.has_velocity = false;
  next.matched = false;
}

void GainTracker::coast(const FilterStep& last, FilterStep& step, Track& next) {
  step.status = TrackStatus::coasting;
  step.position = last.position + last.velocity;
  step.velocity = last.velocity;
  const Moved state = carry(last, last.velocity, {}, next);
  blend(&state, nullptr, 0, next);
  next.measured.log_odds.allocate({}, {});
  next.measured.mask.clear();
  next.verbatim.clear();
  next.has_velocity = last.track_->has_velocity;
  next.matched = last.track_->matched;
  next.missed = last.track_->missed + 1;
}

void GainTracker::correct(const FilterStep& last, std::optional<Vector2> residual,
                          const FilterInputs& inputs, FilterStep& step, Track& next) {
  const Track& before = *last.track_;
  const Shape& seen = seen_.shape();
  const Vector2 miss = residual.value_or(Vector2{});
  weigher_.weigh_prediction(predicted_.mask, seen.mask, residual, grid_, inputs, step);

  // An alpha-beta filter (Benedict and Bordner, 1962), with half their beta, which coasts more
  // steadily. The first move is all that is known of the velocity.
  const double alpha = before.has_velocity ? position_gain(step.gain) : 1;
  const double beta = before.has_velocity ? alpha * alpha / (2 - alpha) / 2 : 1;
  const Vector2 motion = last.velocity + alpha * miss;
  step.status = TrackStatus::corrected;
  step.position = last.position + motion;
  step.velocity = last.velocity + (beta / static_cast<double>(before.missed + 1)) * miss;

  // The measurement comes the rest of the way, by whole pixels, which do not blur it.
  const Point back = rounded((alpha - 1) * miss);
  const Moved measured{seen.log_odds.plane(), back};
  const Moved state = carry(last, motion, moved(measured.plane.box, back), next);
  blend(step.gain < 1 ? &state : nullptr, &measured, step.gain, next);
  if (residual && (options_.k21 > 0 || options_.k22 > 0)) {
    correct_deformation(before, state, measured, motion, inputs, next);
  }
  keep_measurement(back, step.gain, next);
  next.has_velocity = before.has_velocity || residual;
  next.matched = residual.has_value();
}

void GainTracker::correct_deformation(const Track& before, const Moved& state,
                                      const Moved& measured, Vector2 motion,
                                      const FilterInputs& inputs, Track& next) {
  const Box& cells = next.deformation.cells();
  flow_.between(state, measured, predicted_.contour, state.offset, true, cells, error_);
  const Deformation* seen = &bend_;
  if (inputs.flow) {
    flow_.from_optical(*inputs.flow, before.shape.mask, motion, cells, bend_);
  } else if (!before.measured.log_odds.empty()) {
    const Vector2 total = motion + to_vector(before.measured_offset);
    flow_.between(after_move(before.measured.log_odds, total, rounded(total)), measured,
                  predicted_.contour, state.offset, false, cells, bend_);
  } else {
    seen = nullptr;
  }
  next.deformation.correct(static_cast<float>(options_.k21), error_,
                           static_cast<float>(options_.k22), seen);
}

/// Fills the window of `next`. Each row of cells is thresholded while it is still in the cache.
void GainTracker::blend(const Moved* state, const Moved* measured, double gain, Track& next) {
  const auto& kernel = kernels<FieldKernels>();
  const Field& field = next.shape.log_odds;
  const Box& cells = field.window().box;
  holds_.resize(cell_count(cells));
  next.shape.mask.allocate(field.plane().box);
  for (Index y = cells.begin[1]; y < cells.end[1]; y += cell_side) {
    const Box row{{0, y, cells.begin[2]}, {1, y + cell_side, cells.end[2]}};
    const std::size_t first = cell_index(cells, y, row.begin[2]);
    kernel.blend(state, next.deformation.data() + first, measured, static_cast<float>(gain),
                 {field.window().at(y, row.begin[2]), field.window().stride, row}, &holds_[first]);
    kernel.threshold(field.plane(row), next.shape.mask.writable());
  }
  next.shape.mask.shrink();
}

/// Finds the support and the contour, from what the cells held in the last blend.
void GainTracker::list_contour(Track& next) {
  const Box& cells = next.deformation.cells();
  const auto width = static_cast<std::size_t>(cells.length(2) / cell_side);
  next.support = {};
  next.contour.clear();
  holds_beside_.assign(width + 2, 0);
  for (Index y = cells.begin[1]; y < cells.end[1]; y += cell_side) {
    const std::size_t first = cell_index(cells, y, cells.begin[2]);
    const std::uint8_t* row = &holds_[first];
    const std::uint8_t* above = y > cells.begin[1] ? row - width : row;
    const std::uint8_t* below = y + cell_side < cells.end[1] ? row + width : row;
    std::uint8_t* beside = holds_beside_.data();
    for (std::size_t cell = 0; cell < width; ++cell) {
      beside[cell + 1] = above[cell] | row[cell] | below[cell];
    }
    Box possible{{0, y, cells.end[2]}, {1, y + cell_side, cells.begin[2]}};
    for (std::size_t cell = 0; cell < width; ++cell) {
      const Index x = cells.begin[2] + static_cast<Index>(cell) * cell_side;
      const int around = beside[cell] | beside[cell + 1] | beside[cell + 2];
      if ((around & holds_inside) != 0 && (around & holds_outside) != 0) {
        next.contour.push_back({y, x, next.deformation.data()[first + cell]});
      }
      if ((row[cell] & holds_possible) != 0) {
        possible.begin[2] = std::min(possible.begin[2], x);
        possible.end[2] = x + cell_side;
      }
    }
    next.support = next.support | possible;
  }
}

void GainTracker::keep_measurement(const Point& offset, double gain, Track& next) {
  seen_.swap_shape(next.measured);
  next.measured_offset = offset;
  next.missed = 0;
  next.verbatim.clear();
  if (const float* given = seen_.probabilities(); given != nullptr && gain == 1) {
    next.verbatim.assign(given, given + grid_.frame().volume());
  }
}

} // namespace maskgauge::detail
