#include "families/laplace/size_limit.hpp"

#include <maskgauge/errors.hpp>

#include "families/laplace/lattice.hpp"
#include "masks/morphology.hpp"

#include <string>

namespace maskgauge::detail::laplace {
namespace {

// A pixel that is farther than this from its region's edge lies in a tile.
constexpr Index edge_width = 2 * tile_side;

/// The least step between rows and columns that leaves too few pixels of `box` to pass the limit.
Index sufficient_step(const Box& box) {
  Index step = 2;
  while (may_be_too_large((box.length(1) / step + 1) * (box.length(2) / step + 1))) {
    ++step;
  }
  return step;
}

} // namespace

void check_size(const Regions& regions, std::span<const Region> chosen, const char* what) {
  Index pixels = 0;
  for (const Region& region : chosen) {
    pixels += region.pixels;
  }
  if (!may_be_too_large(pixels)) {
    return;
  }
  Bitmap deep;
  Bitmap spare;
  regions.paint(chosen, deep);
  spread(deep, BitOp::intersect, {0, edge_width, edge_width}, spare);
  const Index near_edge = pixels - deep.count();
  if (pixels + near_edge <= most_solved_pixels) {
    return;
  }
  const std::string step = std::to_string(sufficient_step(deep.box()));
  throw InputError(InputError::Kind::other,
                   "laplace would have to solve " + std::string(what) + " of " +
                       std::to_string(pixels) + " pixels, " + std::to_string(near_edge) +
                       " of them within " + std::to_string(edge_width) +
                       " of an edge or a hole. Those count twice, and the limit is " +
                       std::to_string(most_solved_pixels),
                   {"shrink both masks by a factor of " + step + ", as with mask[::" + step +
                        ", ::" + step + "], and multiply the spacing by " + step,
                    "score with sobolev or surface"});
}

} // namespace maskgauge::detail::laplace
