// No known pair of masks makes the solve fail, so its check is tried on the parts themselves.
#include "../check.hpp"
#include "families/laplace/lengths.hpp"

#include <stdexcept>
#include <string_view>

namespace {

using namespace maskgauge::detail::laplace;

constexpr Id length = 70;
constexpr Id end = first_pixel + length;

/// One row of pixels, from the inner contour to the outer.
Network row() {
  Network network;
  network.region_ends = {end};
  network.allocate({1, 1, 1, 1}, end + spare_pixels);
  for (Id pixel = first_pixel; pixel < end; ++pixel) {
    network.places[pixel] = {0, static_cast<std::int32_t>(pixel)};
    network.links[pixel] = {pixel - 1, pixel + 1, wall, wall};
  }
  network.links[first_pixel][west] = inner;
  network.links[end - 1][east] = outer;
  std::fill_n(&network.links[end], spare_pixels, network.links[wall]);
  return network;
}

bool is_refused(const Network& network, const Potential& potential) {
  try {
    Lengths().measure(network, potential);
  } catch (const std::runtime_error& error) {
    return std::string_view(error.what()).find("did not converge") != std::string_view::npos;
  }
  return false;
}

} // namespace

TEST(a_potential_that_is_wrong_at_any_one_pixel_gives_no_lengths) {
  const Network solved = row();
  Solver solver;
  Potential potential;
  potential.solve(solved, solver);
  Lengths lengths;
  lengths.measure(solved, potential);
  CHECK_NEAR(lengths.ending_on(outer, end - 1), length, 1e-12);

  for (Id pixel = first_pixel; pixel < end; ++pixel) {
    const Network other = row();
    other.links[pixel][north] = outer;
    CHECK(is_refused(other, potential));
  }
}
