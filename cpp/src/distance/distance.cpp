#include <maskgauge/distance.hpp>

#include "base/parallel.hpp"
#include "distance/nearest.hpp"
#include "masks/read.hpp"

namespace maskgauge {
using namespace detail;

namespace {

/// The output's own order, unless its rows are too short to fill a vector.
Axes working_order(const View<float>& out) {
  constexpr Index short_row = 12;
  Axes order = memory_order(out.shape(), out.strides());
  const Point size = arranged(out.shape(), Index{1}, order);
  if (size[2] < short_row) {
    const auto longest = static_cast<std::size_t>(std::ranges::max_element(size) - size.begin());
    if (size[longest] >= short_row) {
      std::swap(order[longest], order[2]);
    }
  }
  return order;
}

/// A checked mask, read whole before the output is touched.
struct Transform {
  Transform(const AnyView& view, const View<float>& out, const Spacing& spacing, int threads) {
    check_view(view, "mask");
    check_view(out, "out");
    check_same_shape(out.shape(), "out", view.shape, "mask");
    check_threads(threads);
    grid = Grid(view.shape, spacing, working_order(out));
    window = {out.data(), grid.frame(), arranged(out.strides(), Index{0}, grid.axes)};
    Reader().read_binary(view, "mask", grid, mask);
    nearest.prepare(grid, threads);
  }

  Grid grid;
  FloatWindow window;
  Bitmap mask;
  Nearest nearest;
};

void zero_outside(const FloatWindow& out, const Box& kept) {
  const auto zero = [&](Index z, Index y, Index begin, Index end) {
    if (out.stride[2] == 1) {
      std::fill(out.at(z, y, begin), out.at(z, y, end), 0.0F);
      return;
    }
    for (Index x = begin; x < end; ++x) {
      *out.at(z, y, x) = 0;
    }
  };
  for (Index z = 0; z < out.box.end[0]; ++z) {
    for (Index y = 0; y < out.box.end[1]; ++y) {
      const Box part = kept & Box{{z, y, 0}, {z + 1, y + 1, out.box.end[2]}};
      zero(z, y, 0, part.begin[2]);
      zero(z, y, part.end[2], out.box.end[2]);
    }
  }
}

} // namespace

void edt(const AnyView& mask, const View<float>& out, const EdtOptions& options) {
  Transform transform(mask, out, options.spacing, options.threads);
  if (transform.grid.frame().empty()) {
    return;
  }
  // Whole columns, so that no vector is cut short.
  Box box = transform.mask.box();
  box.begin[2] = box.first_column() * word_bits;
  box.end[2] = std::min(box.end_column() * word_bits, transform.grid.size[2]);
  zero_outside(transform.window, box);

  const FloatWindow part{transform.window.at(box.begin[0], box.begin[1], box.begin[2]), box,
                         transform.window.stride};
  Bitmap zeros;
  zeros.assign_complement(transform.mask, box.grown(1) & transform.grid.frame());
  zeros.shrink();
  transform.nearest.write_all(
      zeros, part, {.scale = static_cast<float>(transform.grid.unit), .squared = options.squared});
}

void signed_distance(const AnyView& mask, const View<float>& out,
                     const SignedDistanceOptions& options) {
  Transform transform(mask, out, options.spacing, options.threads);
  Nearest& nearest = transform.nearest;
  nearest.write_all(transform.mask, transform.window, outside_form(transform.grid.unit));
  nearest.write(nearest.surroundings(transform.mask), transform.mask, transform.window,
                outside_form(-transform.grid.unit));
}

} // namespace maskgauge
