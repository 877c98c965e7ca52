#include <maskgauge/error_weights.hpp>

#include "families/perceptual/errors.hpp"
#include "masks/set_pixels.hpp"
#include "scoring/frame.hpp"

#include <limits>

namespace maskgauge {
using namespace detail;

namespace {

/// Writes weight(0), weight(1) and so on at the pixels, in the order of Nearest::gather.
template <class Weight> void paint(const Bits& pixels, const FloatWindow& out, Weight weight) {
  std::size_t index = 0;
  for_each_pixel(pixels, [&](Index z, Index y, Index x) {
    *out.at(z, y, x) = static_cast<float>(weight(index++));
  });
}

void write_zeros(const View<float>& out) {
  const Axes order = memory_order(out.shape(), out.strides());
  const Point size = arranged(out.shape(), Index{1}, order);
  const Point stride = arranged(out.strides(), Index{0}, order);
  for (Index z = 0; z < size[0]; ++z) {
    for (Index y = 0; y < size[1]; ++y) {
      for (Index x = 0; x < size[2]; ++x) {
        out.data()[z * stride[0] + y * stride[1] + x * stride[2]] = 0;
      }
    }
  }
}

} // namespace

void error_weights(const Mask& reference, const Mask& prediction, const View<float>& out,
                   const Perceptual& family, Options options, const std::optional<Mask>& valid) {
  const Gauge gauge({{family}}, std::move(options));
  check_view(out, "out");
  check_same_shape(out.shape(), "out", reference.shape(), "reference");
  Workspace workspace;
  OpenFrame frame(reference, prediction, valid, gauge.options(), true, workspace.scratch());
  Pair& pair = frame.object(1, 1);
  const Grid& grid = frame.grid();
  const FloatWindow window{out.data(), grid.frame(), arranged(out.strides(), Index{0}, grid.axes)};
  write_zeros(out);
  if (pair.counts().tp + pair.counts().fn == 0) {
    paint(pair.prediction().scored.bits(), window,
          [](std::size_t /*index*/) { return std::numeric_limits<double>::infinity(); });
    return;
  }
  const Errors errors = find_errors(pair, family.reach);
  paint(errors.added.pixels, window, [&](std::size_t index) {
    return errors.weights.of_added(errors.added.distances.subspan(index, 1));
  });
  paint(errors.missed.pixels, window, [&](std::size_t index) {
    return errors.weights.of_missed(errors.missed.distances.subspan(index, 1));
  });
}

} // namespace maskgauge
