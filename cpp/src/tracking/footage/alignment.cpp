#include "tracking/footage/alignment.hpp"

#include "base/kernels/dispatch.hpp"

namespace maskgauge::detail {
namespace {

/// Opposite pairs on a spiral, so that they favour no direction.
constexpr std::array<Tap, 9> near_taps{
    {{0, 0}, {0, 1}, {0, -1}, {1, -1}, {-1, 1}, {2, 0}, {-2, 0}, {2, 2}, {-2, -2}}};
constexpr Index near_reach = 2;
constexpr std::array<Tap, 17> wide_taps{{{0, 0},
                                         {0, 1},
                                         {0, -1},
                                         {1, -1},
                                         {-1, 1},
                                         {2, 0},
                                         {-2, 0},
                                         {2, 2},
                                         {-2, -2},
                                         {1, 4},
                                         {-1, -4},
                                         {2, -4},
                                         {-2, 4},
                                         {5, -1},
                                         {-5, 1},
                                         {5, 3},
                                         {-5, -3}}};
static_assert(Layer::rim >= 5);

/// How far apart colours may be, in levels of 255, for the same surface in two frames, and for the
/// same side of an edge in one.
constexpr float match_tolerance = 13;
constexpr float edge_tolerance = 33;
/// The share of matching taps at which a forecast is trusted by half.
constexpr float doubt = 0.1F;
/// A forecast contradicts a vote only by as much as it is surer than this.
constexpr float sure = 0.4F;

Forecast weigh(const Colours& own, const Colours& other, const Layer& values, const Box& box,
               std::span<const Tap> taps, float tolerance, float padding) {
  Forecast out{Layer(box), Layer(box)};
  const Neighbourhood around{{own[0].plane(), own[1].plane(), own[2].plane()},
                             {other[0].plane(), other[1].plane(), other[2].plane()},
                             values.plane(),
                             taps,
                             tolerance};
  kernels<FootageKernels>().weigh(around, padding, out.votes.plane(), out.trust.plane());
  return out;
}

} // namespace

Box Alignment::surroundings(const Picture& picture, const Box& box) {
  return box.grown(near_reach) & picture.grid.frame;
}

Alignment::Alignment(const Picture& picture, const Colours& other, const Flow& flow, const Box& box)
    : picture_(picture), other_(other), flow_(flow), box_(box) {}

Forecast Alignment::forecast(const Layer& votes) const {
  return weigh(picture_.colours, other_, votes, box_, near_taps,
               std::max(match_tolerance, picture_.noise), doubt);
}

Box arrival(const Picture& picture, const Layer& votes) {
  const Box near = votes.box().grown(picture.flow.reach()) & picture.grid.frame;
  const auto moved = picture.flow.pull(near, votes);
  return bounds_where(near, [&](Index y, Index x) { return moved[0].at(y, x) > 0; });
}

Layer smoothed(const Picture& picture, const Layer& values) {
  // The centre matches itself, so only a vector's spare lanes could divide by zero.
  constexpr float next_to_nothing = 1e-20F;
  return weigh(picture.colours, picture.colours, values, values.box(), wide_taps, edge_tolerance,
               next_to_nothing)
      .votes;
}

double disagreement(const Layer& votes, const Forecast& forecast) {
  const Box box = forecast.votes.box();
  Layer excess(box);
  Index area = 0;
  for_each_pixel(box, [&](Index y, Index x) {
    const float vote = votes.at(y, x);
    const float expected = forecast.votes.at(y, x);
    excess.at(y, x) = -vote * expected - sure;
    area += std::max(vote, expected) > 0 ? 1 : 0;
  });
  // Flow cannot follow a rope or a whisker, so only what is three squares wide counts.
  double contradicted = 0;
  for_each_pixel(box, [&](Index y, Index x) {
    if (excess.at(y, x) > 0) {
      contradicted +=
          std::max(0.F, std::min({excess.at(y, x), excess.at(y - 1, x - 1), excess.at(y - 1, x + 1),
                                  excess.at(y + 1, x - 1), excess.at(y + 1, x + 1)}));
    }
  });
  // A few squares must not count as a large share of an object that is itself only a few.
  constexpr Index least_area = 100;
  return contradicted / (1 - sure) / static_cast<double>(area + least_area);
}

} // namespace maskgauge::detail
