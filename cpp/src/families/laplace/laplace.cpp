// The Laplace family: sums the lengths over the faces of both contours.
#include "base/parallel.hpp"
#include "families/laplace/lengths.hpp"
#include "families/laplace/regions.hpp"
#include "families/laplace/size_limit.hpp"
#include "families/laplace/unmatched.hpp"
#include "scoring/counted_contours.hpp"

#include <maskgauge/laplace.hpp>

namespace maskgauge::detail {
namespace {

using namespace laplace;

// Small regions are solved together, in batches that stay in the cache.
constexpr Index batch_pixels = 2048;
// About a millisecond of work.
constexpr Index pixels_per_worker = 8192;
// A pixel takes some 200 bytes, which a thread should not hold on to after one freak frame.
constexpr Id most_pixels_kept = 1 << 18;

struct PathSums {
  double sum = 0;
  double max = 0;

  void add(double length, unsigned faces = 1) {
    // Tables, since a branch on whether there is a face cannot be predicted.
    static constexpr std::array<double, face_count + 1> count{0, 1, 2, 3, 4};
    static constexpr std::array<double, face_count + 1> any{0, 1, 1, 1, 1};
    sum += length * count[faces];
    max = std::max(max, length * any[faces]);
  }
  PathSums operator+(const PathSums& other) const {
    return {sum + other.sum, std::max(max, other.max)};
  }
};

struct RegionBatch {
  std::span<const Region> regions;
  PathSums sums;
};

struct Worker {
  Network network;
  Solver solver;
  Potential potential;
  Lengths lengths;
};

/// Faces along x and along y, each marked at the pixel before it.
using Faces = std::array<Bitmap, 2>;
constexpr std::array<Point, 2> next_along{{{0, 0, 1}, {0, 1, 0}}};

struct LaplaceScratch {
  Regions regions;
  std::vector<RegionBatch> batches;
  std::vector<Worker> workers;
  Faces reference_contour;
  Faces prediction_contour;
  Bitmap wide_void;
  Bitmap void_faces;
  Bitmap unmatched;
  Faces unmatched_faces;
  Bitmap queries;
  ContourDistances distances;
};

bool face_counts(const Bitmap& wide_void, const Place& first, const Place& second) {
  return !wide_void.test(0, first.y, first.x) || !wide_void.test(0, second.y, second.x);
}

/// Marks the faces of a mask's contour, except those within a wide void, and counts them.
Index find_contour(Pair& pair, ObjectMask& side, Faces& faces, LaplaceScratch& scratch) {
  const Bitmap& mask = pair.filled(side);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const Point& next = next_along[axis];
    const Box with_next{{}, {1, pair.grid().size[1] - next[1], pair.grid().size[2] - next[2]}};
    faces[axis].assign(mask, mask.box().grown(next) & with_next);
    faces[axis].apply(BitOp::toggle, mask, next);
    scratch.void_faces.assign(scratch.wide_void, scratch.wide_void.box() & faces[axis].box());
    scratch.void_faces.apply(BitOp::intersect, scratch.wide_void, next);
    faces[axis].apply(BitOp::subtract, scratch.void_faces);
  }
  return faces[0].count() + faces[1].count();
}

/// The faces of `contour` that border an unmatched region, by their distance to the other contour.
PathSums sum_unmatched(Pair& pair, const Faces& contour, ObjectMask& other,
                       const Faces& other_contour, LaplaceScratch& scratch) {
  const Bitmap& unmatched = scratch.unmatched;
  const Box box = unmatched.box().grown({0, 1, 1}) & pair.grid().frame();
  scratch.queries.clear(box);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const Point& next = next_along[axis];
    Bitmap& faces = scratch.unmatched_faces[axis];
    faces.assign(unmatched, box);
    faces.apply(BitOp::unite, unmatched, next);
    faces.apply(BitOp::intersect, contour[axis]);
    faces.apply(BitOp::subtract, other_contour[axis]);
    scratch.queries.apply(BitOp::unite, faces);
    scratch.queries.apply(BitOp::unite, faces, {0, -next[1], -next[2]});
  }
  scratch.distances.measure(pair, other, scratch.queries);
  PathSums sums;
  for (const Face face : {east, south}) {
    for_each_place(scratch.unmatched_faces[face / 2], [&](const Place& pixel) {
      sums.add((scratch.distances.at(pixel) + scratch.distances.at(pixel.beyond(face))) / 2);
    });
  }
  return sums;
}

/// The unmatched pixels of `side` that touch a wide void stand in for the faces that it hides.
PathSums sum_at_wide_void(Pair& pair, ObjectMask& side, ObjectMask& other, LaplaceScratch& scratch,
                          Index& faces) {
  scratch.queries.clear(side.scored.box());
  add_errors_at_wide_void(pair, side, scratch.queries);
  scratch.queries.apply(BitOp::intersect, scratch.unmatched);
  scratch.distances.measure(pair, other, scratch.queries);
  faces += scratch.queries.count();
  PathSums sums;
  for_each_place(scratch.queries,
                 [&](const Place& pixel) { sums.add(scratch.distances.at(pixel)); });
  return sums;
}

PathSums sum_faces(const Network& network, const Lengths& lengths, const Bitmap& wide_void) {
  const bool any_void = !wide_void.box().empty();
  const auto counted_faces = [&](Id side, Id pixel) {
    unsigned count = lengths.faces_to(side, pixel);
    if (any_void && count > 0) {
      const Place& place = network.places[pixel];
      for (std::size_t face = 0; face < face_count; ++face) {
        if (network.links[pixel][face] == side &&
            !face_counts(wide_void, place, place.beyond(face))) {
          --count;
        }
      }
    }
    return count;
  };
  PathSums to_inner;
  PathSums to_outer;
  for (Id pixel = first_pixel; pixel < network.end(); ++pixel) {
    to_inner.add(lengths.ending_on(inner, pixel), counted_faces(inner, pixel));
    to_outer.add(lengths.ending_on(outer, pixel), counted_faces(outer, pixel));
  }
  return to_inner + to_outer;
}

/// Gives the number of matched pixels. Batches do not depend on the threads, so nor do the sums.
Index form_batches(std::span<const Region> regions, std::vector<RegionBatch>& batches) {
  batches.clear();
  Index total = 0;
  Index pixels = 0;
  std::size_t begin = 0;
  for (std::size_t end = 1; end <= regions.size(); ++end) {
    pixels += regions[end - 1].pixels;
    if (pixels >= batch_pixels || end == regions.size()) {
      batches.push_back({regions.subspan(begin, end - begin), {}});
      total += pixels;
      pixels = 0;
      begin = end;
    }
  }
  return total;
}

PathSums sum_matched(const Pair& pair, LaplaceScratch& scratch) {
  const Index pixels = form_batches(scratch.regions.matched(), scratch.batches);
  if (may_be_too_large(pixels)) {
    for (const Region& region : scratch.regions.matched()) {
      check_size(scratch.regions, {&region, 1}, "a wrong region");
    }
  }
  const int workers = workers_for(pair.threads(), pixels, pixels_per_worker);
  scratch.workers.resize(std::max(scratch.workers.size(), static_cast<std::size_t>(workers)));
  parallel_for(std::ssize(scratch.batches), workers, [&](int worker, Index index) {
    Worker& memory = scratch.workers[static_cast<std::size_t>(worker)];
    auto& [network, solver, potential, lengths] = memory;
    RegionBatch& batch = scratch.batches[static_cast<std::size_t>(index)];
    scratch.regions.connect(batch.regions, network);
    potential.solve(network, solver);
    const bool is_huge = network.end() > most_pixels_kept;
    if (is_huge) {
      solver = {};
    }
    lengths.measure(network, potential);
    batch.sums = sum_faces(network, lengths, scratch.wide_void);
    if (is_huge) {
      memory = {};
    }
  });
  PathSums all;
  for (const RegionBatch& batch : scratch.batches) {
    all = all + batch.sums;
  }
  return all;
}

/// Keeps 36 bits and drops the solve's rounding noise, so that a whole length comes out whole.
double without_noise(double length) {
  const double stretched = length * (0x1p17 + 1);
  return stretched - (stretched - length);
}

} // namespace

template <> void check(const Laplace& /*family*/) {}

template <> LaplaceScores measure(const Laplace& /*family*/, Pair& pair) {
  check_not_volume(pair.grid(), Laplace::name);
  if (const std::optional<double> trivial = pair.trivial_distance()) {
    return {*trivial, *trivial, pair.counts().fp + pair.counts().fn};
  }
  auto& scratch = pair.scratch<LaplaceScratch>();
  const Bitmap& reference_mask = pair.filled(pair.reference());
  const Bitmap& prediction_mask = pair.filled(pair.prediction());
  Bitmap& pixels = scratch.unmatched;
  const Box around = (reference_mask.box() | prediction_mask.box()).grown(1);
  scratch.wide_void.assign(wide_void(pair, around & pair.ignored().box()));
  scratch.wide_void.shrink();
  PathSums sums;
  if (reference_mask.count_common(prediction_mask) == 0) { // No trajectory has a start.
    pixels.assign(reference_mask, BitOp::unite, prediction_mask);
  } else {
    scratch.regions.find(pair);
    sums = sum_matched(pair, scratch);
    pixels.assign(scratch.regions.cut_off_from(inner), BitOp::unite,
                  scratch.regions.cut_off_from(outer));
  }

  Faces& reference = scratch.reference_contour;
  Faces& prediction = scratch.prediction_contour;
  Index faces = find_contour(pair, pair.reference(), reference, scratch) +
                find_contour(pair, pair.prediction(), prediction, scratch);

  Index unmatched = pixels.count();
  if (unmatched > 0) {
    pixels.shrink();
    unmatched -= pixels.count_common(pair.ignored());
    sums = sums + sum_unmatched(pair, prediction, pair.reference(), reference, scratch);
    sums = sums + sum_unmatched(pair, reference, pair.prediction(), prediction, scratch);
    if (!scratch.wide_void.box().empty()) {
      sums = sums + sum_at_wide_void(pair, pair.reference(), pair.prediction(), scratch, faces);
      sums = sums + sum_at_wide_void(pair, pair.prediction(), pair.reference(), scratch, faces);
    }
  }
  const double mean = faces == 0 ? 0 : sums.sum / static_cast<double>(faces);
  return {without_noise(mean) * pair.grid().unit, without_noise(sums.max) * pair.grid().unit,
          unmatched};
}

} // namespace maskgauge::detail
