#include <maskgauge/sobolev.hpp>

#include "base/kernels/dispatch.hpp"
#include "families/kernels/sobolev.hpp"
#include "masks/morphology.hpp"
#include "scoring/counted_contours.hpp"

#include <limits>

namespace maskgauge::detail {
namespace {

struct SobolevScratch {
  Bitmap beside;
  Bitmap candidates;
  Bitmap queries;
  Bitmap spare;
  DistanceMap reference;
  DistanceMap prediction;
};

void find_pixels_beside_contours(Pair& pair, SobolevScratch& scratch) {
  const Grid& grid = pair.grid();
  const Bitmap& reference = pair.filled(pair.reference());
  const Bitmap& prediction = pair.filled(pair.prediction());
  scratch.beside.clear((reference.box() | prediction.box()).grown(1) & grid.frame());
  for (const Bitmap* mask : {&reference, &prediction}) {
    for (std::size_t axis = grid.first_axis(); axis < 3; ++axis) {
      add_differences(*mask, along(axis, 1), grid.frame(), scratch.beside, scratch.spare);
      add_differences(*mask, along(axis, -1), grid.frame(), scratch.beside, scratch.spare);
    }
  }
}

void dilate(const Bitmap& source, const Point& radius, const Grid& grid, Bitmap& out,
            Bitmap& spare) {
  out.assign(source, source.box().grown(radius) & grid.frame());
  spread(out, BitOp::unite, radius, spare);
}

} // namespace

template <> void check(const Sobolev& family) {
  check_between(family.alpha, 0, 1, "alpha");
  check_between(family.band.value_or(0), 0, std::numeric_limits<double>::infinity(), "band");
}

template <> SobolevScores measure(const Sobolev& family, Pair& pair) {
  if (const std::optional<double> distance = pair.trivial_distance()) {
    return {*distance};
  }
  const Grid& grid = pair.grid();
  auto& scratch = pair.scratch<SobolevScratch>();
  find_pixels_beside_contours(pair, scratch);

  // A box around the contours holds the band; the kernel picks the band's own pixels from it.
  const double width = std::min(family.band.value_or(grid.diagonal()), grid.diagonal());
  Point radius{};
  for (std::size_t axis = grid.first_axis(); axis < 3; ++axis) {
    radius[axis] = grid.pixels_within(width + 0.5, axis);
  }
  dilate(scratch.beside, radius, grid, scratch.candidates, scratch.spare);
  drop_wide_void(pair, scratch.candidates);
  if (!pair.ignored().box().empty()) {
    add_errors_at_wide_void(pair, pair.reference(), scratch.beside);
    add_errors_at_wide_void(pair, pair.prediction(), scratch.beside);
    scratch.spare.assign(scratch.beside, BitOp::subtract, pair.ignored());
    scratch.candidates.apply(BitOp::unite, scratch.spare);
  }
  dilate(scratch.candidates, {1, 1, 1}, grid, scratch.queries, scratch.spare);

  scratch.reference.allocate_by_columns(scratch.queries.box());
  scratch.prediction.allocate_by_columns(scratch.queries.box());
  Nearest& nearest = pair.nearest();
  nearest.write_signed(pair.filled(pair.reference()), scratch.queries, scratch.reference.window());
  nearest.write_signed(pair.filled(pair.prediction()), scratch.queries,
                       scratch.prediction.window());

  const SobolevSums sums = kernels<SobolevKernels>().sum(
      {.reference = scratch.reference.window(),
       .prediction = scratch.prediction.window(),
       .candidates = scratch.candidates.bits(),
       .beside = scratch.beside.bits(),
       .width = static_cast<float>(width),
       .size = grid.size,
       .step = {static_cast<float>(grid.step[0]), static_cast<float>(grid.step[1]),
                static_cast<float>(grid.step[2])}});
  const double total =
      family.alpha * sums.values * grid.unit * grid.unit + (1 - family.alpha) * sums.gradients;
  return {total / static_cast<double>(std::max<Index>(sums.pixels, 1))};
}

} // namespace maskgauge::detail
