#include "families/laplace/lengths.hpp"
#include "families/laplace/regions.hpp"
#include "families/laplace/size_limit.hpp"
#include "families/laplace/trajectory.hpp"
#include "families/laplace/unmatched.hpp"
#include "scoring/frame.hpp"

#include <maskgauge/laplace.hpp>

#include <limits>

namespace maskgauge {
namespace detail::laplace {

struct Solution {
  Network network;
  Lengths lengths;
};

} // namespace detail::laplace

namespace {

using namespace detail;
using namespace detail::laplace;

std::size_t offset_of(const Grid& grid, const Place& place) {
  return static_cast<std::size_t>(place.y * grid.size[2] + place.x);
}

void write_unmatched(const Regions& regions, Pair& pair, LaplaceField& field) {
  const Grid& grid = pair.grid();
  const std::optional<double> trivial = pair.trivial_distance();
  for (const Id side : {inner, outer}) {
    for_each_place(regions.cut_off_from(side), [&](const Place& place) {
      const std::size_t at = offset_of(grid, place);
      const double level = side == inner ? 1 : 0;
      // A pixel that comes twice touches neither side.
      field.potential[at] =
          field.unmatched[at] == 0 ? level : std::numeric_limits<double>::quiet_NaN();
      field.unmatched[at] = 1;
      field.length[at] = trivial.value_or(0);
    });
  }
  if (trivial) {
    return;
  }
  Bitmap queries;
  ContourDistances distances;
  for (ObjectMask* const mask : {&pair.reference(), &pair.prediction()}) {
    // A mask's contour keeps clear of the holes that lie in it, and of the blobs that do not.
    for (const Id touched : {inner, outer}) {
      queries.assign(regions.cut_off_from(touched == inner ? outer : inner), BitOp::subtract,
                     regions.cut_off_from(touched));
      queries.apply(touched == inner ? BitOp::intersect : BitOp::subtract, pair.filled(*mask));
      distances.measure(pair, *mask, queries);
      for_each_place(queries, [&](const Place& place) {
        field.length[offset_of(grid, place)] = distances.at(place) * grid.unit;
      });
    }
  }
}

} // namespace

LaplaceField laplace_field(const Mask& reference, const Mask& prediction,
                           const LaplaceFieldOptions& options) {
  Workspace workspace;
  OpenFrame frame(reference, prediction, {}, {.spacing = options.spacing}, true,
                  workspace.scratch());
  const Grid& grid = frame.grid();
  check_not_volume(grid, Laplace::name);
  Pair& pair = frame.object(1, 1);
  Regions regions;
  regions.find(pair);
  check_size(regions, regions.matched(), "wrong regions");

  const auto solution = std::make_shared<Solution>();
  auto& [network, lengths] = *solution;
  regions.connect(regions.matched(), network);
  Potential potential;
  {
    Solver solver;
    potential.solve(network, solver);
  }
  lengths.measure(network, potential);

  LaplaceField field;
  field.solution_ = solution;
  field.shape = reference.shape();
  const auto pixels = static_cast<std::size_t>(grid.frame().volume());
  field.potential.assign(pixels, 1);
  field.length.assign(pixels, 0);
  field.unmatched.assign(pixels, 0);
  for_each_place(regions.inner_pixels(),
                 [&](const Place& place) { field.potential[offset_of(grid, place)] = 0; });
  for (Id pixel = first_pixel; pixel < network.end(); ++pixel) {
    const std::size_t at = offset_of(grid, network.places[pixel]);
    field.potential[at] = potential.u(pixel);
    field.length[at] = lengths.through(pixel) * grid.unit;
  }
  write_unmatched(regions, pair, field);
  return field;
}

std::vector<Trajectory> LaplaceField::trajectories(Index every) const {
  if (every < 1) {
    throw std::invalid_argument("every is " + std::to_string(every) + "; give 1 or more");
  }
  std::vector<Trajectory> traced;
  if (!solution_) {
    return traced;
  }
  const Network& network = solution_->network;
  for (Id pixel = first_pixel; pixel < network.end(); ++pixel) {
    for (std::size_t face = 0; face < face_count; ++face) {
      // Chosen by position, as a count in row-major order would fall in step with the rows.
      const Index along = face < north ? network.places[pixel].y : network.places[pixel].x;
      if (network.links[pixel][face] < wall && along % every == 0) {
        traced.push_back(trajectory_at(network, solution_->lengths.flows(), pixel, face));
      }
    }
  }
  if (shape.size() == 2 && shape[0] > 1 && shape[1] == 1) { // It was solved as a row.
    for (Trajectory& points : traced) {
      std::ranges::for_each(points, [](auto& point) { std::swap(point[0], point[1]); });
    }
  }
  return traced;
}

} // namespace maskgauge
