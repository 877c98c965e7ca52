#include "families/perceptual/lingering.hpp"

#include "base/kernels/dispatch.hpp"
#include "families/perceptual/kernels/perceptual.hpp"
#include "masks/morphology.hpp"

namespace maskgauge::detail {
namespace {

/// The start of an object's trace.
struct Heading {
  Point size;
  Axes axes;
  QualityTerms terms;
  Weights weights;
  Geometry geometry;
};

struct TracedObject {
  explicit TracedObject(TraceReader trace)
      : heading(trace.take<Heading>()), frame{{}, heading.size} {
    check_shape(Dims(heading.size), "trace");
    ignored = trace.ignored(frame);
    reference = trace.take_bits(frame);
    for (WrongPixels* wrong : {&added, &missed}) {
      wrong->pixels = trace.take_bits(frame);
      wrong->distances = trace.take_array<float>();
    }
    const Geometry& geometry = heading.geometry;
    TraceReader::require(reference.box.empty() ||
                         (geometry.area > 0 && geometry.area <= max_pixels &&
                          std::ranges::min(geometry.moments) >= 0 &&
                          std::ranges::max(geometry.moments) / geometry.area < max_side));
  }

  Heading heading;
  Box frame;
  Bits ignored;
  Bits reference; ///< left out if the object has no error
  WrongPixels added;
  WrongPixels missed;
};

/// How the reference changed, in pixels.
struct Motion {
  Point shift{};   ///< from a pixel of the earlier frame to its place in the later one
  Index slack = 0; ///< how far the shape deformed besides
};

struct LinkScratch {
  Bitmap vanished;
  Bitmap near;
  Bitmap spare;
  Buffer<float> distances;
};

Index count_common(const Bits& one, const Bits& other) {
  return kernels<BitmapKernels>().count_common(one, other);
}

/// floor(one's centroid - other's + 1/2), in whole numbers so that a tie is exact.
Index rounded_offset(const Geometry& one, const Geometry& other, std::size_t axis) {
  const Index whole = one.moments[axis] / one.area - other.moments[axis] / other.area;
  const Index twice_rest =
      2 * (one.moments[axis] % one.area * other.area - other.moments[axis] % other.area * one.area);
  const Index denominator = one.area * other.area;
  return whole + (twice_rest >= denominator ? 1 : twice_rest < -denominator ? -1 : 0);
}

Motion motion_between(const TracedObject& before, const TracedObject& now, Bitmap& aligned) {
  const Geometry& geometry = before.heading.geometry;
  Motion motion;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    motion.shift[axis] = -rounded_offset(geometry, now.heading.geometry, axis);
  }
  aligned.clear(moved(now.reference.box, -motion.shift) & now.frame);
  aligned.apply(BitOp::unite, now.reference, motion.shift);
  const Index changed =
      geometry.area + aligned.count() - 2 * count_common(before.reference, aligned.bits());
  const Index faces = std::clamp<Index>(geometry.faces, 1, 6 * max_pixels);
  motion.slack = std::max<Index>((2 * changed + faces - 1) / faces, 0);
  return motion;
}

/// Unsets the pixels of `before` whose later place lies within the slack of a pixel of `now`.
void subtract_followed(Bitmap& before, const Bits& now, const Motion& motion, const Box& frame,
                       LinkScratch& scratch) {
  Point radius{};

  Point offset{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    radius[axis] = std::min(motion.slack, frame.end[axis] - 1);

    offset[axis] = motion.shift[axis] - radius[axis];
  }
  const Box places = moved(before.box(), motion.shift) & now.box.grown(radius) & frame;
  // Each pixel takes in those up to twice the radius ahead, which can be done in place, since
  // `apply` walks forward.
  Bitmap& near = scratch.near;
  near.assign(now, places.grown(radius) & (now.box | moved(places, -radius)));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (Index covered = 0; covered < 2 * radius[axis];) {
      const Index step = std::min(covered + 1, 2 * radius[axis] - covered);
      near.apply(BitOp::unite, near, along(axis, step));
      covered += step;
    }
  }
  scratch.spare.assign(near, moved(places, -radius));
  before.apply(BitOp::subtract, scratch.spare, offset);
}

/// The distances of the pixels of `before` that `now`, the later errors of that kind, lacks.
std::span<const float> vanished_of(const WrongPixels& before, const Bits& now, const Bits& ignored,
                                   const Motion& motion, const Box& frame, LinkScratch& scratch) {
  const Index count = std::ssize(before.distances);
  TraceReader::require(count_common(before.pixels, before.pixels) == count);
  if (count == 0) {
    return {};
  }
  Bitmap& vanished = scratch.vanished;
  vanished.assign(before.pixels, before.pixels.box);
  vanished.apply(BitOp::subtract, now);
  vanished.apply(BitOp::subtract, ignored);
  subtract_followed(vanished, now, motion, frame, scratch);
  float* out = scratch.distances.reserve(count);
  const Index picked = kernels<PerceptualKernels>().pick(before.pixels, vanished.bits(),
                                                         before.distances.data(), out);
  return {out, static_cast<std::size_t>(picked)};
}

double vanished_weight(const TracedObject& before, const TracedObject& now, LinkScratch& scratch) {
  const Motion motion =
      now.reference.box.empty() ? Motion{} : motion_between(before, now, scratch.near);
  const auto vanished = [&](const WrongPixels& earlier, const WrongPixels& later) {
    return vanished_of(earlier, later.pixels, now.ignored, motion, now.frame, scratch);
  };
  const double added = before.heading.weights.of_added(vanished(before.added, now.added));
  return added + before.heading.weights.of_missed(vanished(before.missed, now.missed));
}

} // namespace

void trace_errors(Pair& pair, const Errors& errors, const QualityTerms& terms) {
  const Grid& grid = pair.grid();
  const Bits reference =
      pair.counts().fp + pair.counts().fn > 0 ? pair.reference().scored.bits() : Bits{};
  TraceWriter trace = pair.trace();
  trace.put(Heading{grid.size, grid.axes, terms, errors.weights,
                    kernels<PerceptualKernels>().geometry(reference, grid.frame())});
  trace.put_bits(reference);
  for (const WrongPixels& wrong : {errors.added, errors.missed}) {
    trace.put_bits(wrong.pixels);
    trace.put_array(wrong.distances);
  }
}

template <>
void link(const Perceptual& family, TraceReader before, TraceReader now, PerceptualScores& scores) {
  const TracedObject earlier(before);
  const TracedObject later(now);
  // Frames of different shapes have no pixel in common.
  if (earlier.reference.box.empty() || later.heading.terms.found == 0 ||
      earlier.frame != later.frame || earlier.heading.axes != later.heading.axes) {
    return;
  }
  thread_local LinkScratch kept;
  LinkScratch temporary;
  LinkScratch& scratch = later.frame.volume() <= most_pixels_kept ? kept : temporary;
  scores.quality =
      later.heading.terms.quality(family.alpha_t * vanished_weight(earlier, later, scratch));
  scores.flicker = scores.frame_quality - scores.quality;
}

} // namespace maskgauge::detail
