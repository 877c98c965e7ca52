#include "tracking/kernels/segmenters.hpp"
#include "base/buffer.hpp"
#include "base/grid.hpp"
#include "base/kernels/dispatch.hpp"
#include "contrast/kernels/pixels.hpp"
#include "tracking/thin_parts.hpp"

#include <maskgauge/segmenters.hpp>

#include <cmath>
#include <numeric>
#include <vector>

namespace maskgauge {
namespace {
using namespace detail;

/// An image's rows as doubles.
class Rows {
public:
  explicit Rows(const AnyView& image)
      : image_(image), values_(static_cast<std::size_t>(image.shape[1])) {}

  const double* operator[](Index y) {
    kernels<PixelKernels>().widen(image_.type, image_.data + y * image_.byte_strides[0],
                                  image_.byte_strides[1], image_.shape[1], values_.data());
    return values_.data();
  }

private:
  AnyView image_;
  std::vector<double> values_;
};

/// Estimates the noise from the steps between neighbours, few of which cross the contour.
LogOdds fit_log_odds(const AnyView& image, const Scene& scene) {
  const Index height = image.shape[0];
  const Index width = image.shape[1];
  Rows rows(image);
  std::array<double, 2> sums{};
  for (Index y = 0; y < height; ++y) {
    kernels<SegmenterKernels>().add_steps(rows[y], width, sums.data());
  }
  if (!std::isfinite(sums[0] + sums[1])) {
    throw std::invalid_argument("image holds NaN, infinity or values too large to square; "
                                "replace them first");
  }
  const auto [inside, outside] = scene;
  const double gap = inside.mean - outside.mean;
  const double mean = sums[0] / static_cast<double>(height * width);
  const double share = gap == 0 ? 0 : std::clamp((mean - outside.mean) / gap, 0.0, 1.0);
  const double own = std::lerp(outside.sigma * outside.sigma, inside.sigma * inside.sigma, share);
  const double seen = sums[1] / static_cast<double>(2 * height * std::max<Index>(width - 1, 1));

  // From here on in units of the scene's own size, which keeps the terms finite.
  const double unit = std::max({std::abs(gap), inside.sigma, outside.sigma});
  const double noise = std::max((seen - own) / unit / unit, 1e-6);
  const double in = 1 / (std::pow(inside.sigma / unit, 2) + noise);
  const double out = 1 / (std::pow(outside.sigma / unit, 2) + noise);
  const double half = gap / unit / 2;
  return {.centre = std::midpoint(inside.mean, outside.mean),
          .scale = 1 / unit,
          .square = (out - in) / 2,
          .slope = (out + in) * half,
          .offset = ((out - in) * half * half + std::log(in / out)) / 2};
}

/// From the middle outward.
std::vector<float> gaussian_weights(double sigma) {
  std::vector<float> weights(static_cast<std::size_t>(std::lround(4 * sigma)) + 1, 1);
  double total = 1;
  for (std::size_t offset = 1; offset < weights.size(); ++offset) {
    const double z = static_cast<double>(offset) / sigma;
    weights[offset] = static_cast<float>(std::exp(-z * z / 2));
    total += 2 * weights[offset];
  }
  for (float& weight : weights) {
    weight = static_cast<float>(weight / total);
  }
  return weights;
}

/// Mirrors an index about the ends, repeating the end pixel.
Index reflected(Index index, Index length) {
  const Index turn = (index % (2 * length) + 2 * length) % (2 * length);
  return turn < length ? turn : 2 * length - 1 - turn;
}

void write_log_odds(const AnyView& image, const Scene& scene, std::span<float> log_odds) {
  const Index width = image.shape[1];
  const LogOdds odds = fit_log_odds(image, scene);
  Rows rows(image);
  for (Index y = 0; y < image.shape[0]; ++y) {
    kernels<SegmenterKernels>().to_log_odds(rows[y], width, odds, log_odds.data() + y * width);
  }
}

/// Writes the smoothed posterior, less a half.
void write_lead(std::span<const float> log_odds, Index width, double sigma, std::span<float> lead) {
  const SegmenterKernels& kernel = kernels<SegmenterKernels>();
  const Index height = std::ssize(log_odds) / width;
  const std::vector<float> weights = gaussian_weights(sigma);
  const Index radius = std::ssize(weights) - 1;
  const Index span = 2 * radius + 1;
  std::vector<float> ring(static_cast<std::size_t>(std::min(span, height) * width));
  std::vector<float> padded(static_cast<std::size_t>(width + 2 * radius));
  std::vector<const float*> shifts(static_cast<std::size_t>(span));
  std::vector<const float*> lines(shifts.size());
  std::iota(shifts.begin(), shifts.end(), padded.data());
  float* middle = padded.data() + radius;

  for (Index y = 0, ready = 0; y < height; ++y) {
    for (; ready < std::min(height, y + radius + 1); ++ready) {
      kernel.posterior(log_odds.data() + ready * width, width, ring.data() + ready % span * width);
    }
    for (Index line = 0; line < span; ++line) {
      lines[static_cast<std::size_t>(line)] =
          ring.data() + reflected(y - radius + line, height) % span * width;
    }
    kernel.blend(lines.data(), weights.data(), radius, width, middle);
    for (Index offset = 1; offset <= radius; ++offset) {
      middle[-offset] = middle[reflected(-offset, width)];
      middle[width - 1 + offset] = middle[reflected(width - 1 + offset, width)];
    }
    kernel.blend(shifts.data(), weights.data(), radius, width, lead.data() + y * width);
  }
}

/// Writes convert(smoothed posterior less a half).
template <class T, class Convert>
void segment(const AnyView& image, const View<T>& out, const BayesianOptions& options,
             Convert convert) {
  check_options(options);
  check_view(image, "image");
  if (image.shape.size() != 2) {
    throw std::invalid_argument("image has shape " + text(image.shape) +
                                "; the Bayesian segmenter takes a grey image of two axes");
  }
  check_view(out, "out");
  check_same_shape(out.shape(), "out", image.shape, "image");
  const Index height = image.shape[0];
  const Index width = image.shape[1];
  if (height * width == 0) {
    return;
  }
  // In one piece, which the allocator keeps between frames. Several would each fault in afresh.
  Buffer<float> memory;
  const auto pixels = static_cast<std::size_t>(height * width);
  const std::span log_odds(memory.reserve(4 * height * width), pixels);
  const std::span lead(log_odds.data() + pixels, pixels);
  write_log_odds(image, options.scene, log_odds);
  write_lead(log_odds, width, options.smoothing, lead);
  if (options.keep_thin) {
    keep_thin_parts(log_odds, lead, width, lead.data() + pixels);
  }
  for (Index y = 0; y < height; ++y) {
    const float* leads = lead.data() + y * width;
    T* row = out.data() + y * out.strides()[0];
    const Index step = out.strides()[1];
    for (Index x = 0; x < width; ++x) {
      row[x * step] = convert(leads[x]);
    }
  }
}

} // namespace

void check_options(const BayesianOptions& options) {
  check_scene(options.scene);
  check_between(options.smoothing, 0, 100, "smoothing");
  const auto [inside, outside] = options.scene;
  if (inside.mean == outside.mean && inside.sigma == outside.sigma) {
    throw std::invalid_argument("inside and outside are the same, so that there is nothing to "
                                "segment; give them different means or sigmas");
  }
}

void bayesian_posterior(const AnyView& image, const View<float>& out,
                        const BayesianOptions& options) {
  segment(image, out, options, [](float lead) { return std::clamp(lead + 0.5F, 0.F, 1.F); });
}

void bayesian_mask(const AnyView& image, const View<bool>& out, const BayesianOptions& options) {
  segment(image, out, options, [](float lead) { return lead + 0.5F > 0.5F; });
}

} // namespace maskgauge
