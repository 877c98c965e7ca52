#include "masks/read.hpp"

#include <maskgauge/simulation.hpp>

#include <cmath>
#include <numbers>
#include <vector>

namespace maskgauge {
namespace {
using namespace detail;

constexpr double largest_level = 1e12;
constexpr unsigned stratum_bits = 16;
constexpr std::uint64_t strata = std::uint64_t{1} << stratum_bits;

/// The output of SplitMix64 (Steele, Lea and Flood, 2014) at any position of its stream.
std::uint64_t random_bits(std::uint64_t seed, std::uint64_t position) {
  std::uint64_t bits = seed + (position + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// The z that a standard normal exceeds with probability `tail`, by Newton's method from `z`.
double upper_quantile(double tail, double z) {
  double step = 1;
  while (std::abs(step) > 1e-6) {
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    step = (std::erfc(z / std::numbers::sqrt2) / 2 - tail) / density;
    z += step;
  }
  return z;
}

/// Standard normal numbers: the middles of 65,536 equally likely strata, but for the outermost two,
/// which are drawn from in full, since a far tail decides how many specks a threshold leaves.
class Normals {
public:
  Normals() : middles_(strata) {
    double z = 0;
    for (std::uint64_t stratum = strata / 2; stratum < strata; ++stratum) {
      z = upper_quantile((static_cast<double>(strata - stratum) - 0.5) / strata, z);
      middles_[stratum] = static_cast<float>(z);
      middles_[strata - 1 - stratum] = static_cast<float>(-z);
    }
  }

  /// Fills `out`, whose length is a multiple of 4.
  void draw(std::uint64_t seed, std::span<float> out) const {
    for (std::size_t index = 0; index < out.size(); index += 4) {
      std::uint64_t bits = random_bits(seed, index);
      for (std::size_t part = index; part < index + 4; ++part, bits >>= stratum_bits) {
        const std::uint64_t stratum = bits % strata;
        out[part] = middles_[stratum];
        if (stratum - 1 >= strata - 2) [[unlikely]] {
          const double within =
              static_cast<double>((random_bits(~seed, part) >> 11U) + 1) * 0x1p-53;
          out[part] =
              std::copysign(static_cast<float>(upper_quantile(within / strata, 4)), out[part]);
        }
      }
    }
  }

private:
  std::vector<float> middles_;
};

} // namespace

void check_scene(const Scene& scene) {
  check_between(scene.inside.mean, -largest_level, largest_level, "the mean of inside");
  check_between(scene.inside.sigma, 0, largest_level, "the sigma of inside");
  check_between(scene.outside.mean, -largest_level, largest_level, "the mean of outside");
  check_between(scene.outside.sigma, 0, largest_level, "the sigma of outside");
}

void simulate(const Mask& mask, const Scene& scene, double noise, std::uint64_t seed,
              const View<float>& out) {
  check_scene(scene);
  check_between(noise, 0, largest_level, "noise");
  if (mask.view() != nullptr) {
    check_view(*mask.view(), "mask");
  }
  if (mask.shape().size() != 2) {
    throw std::invalid_argument("mask has shape " + text(mask.shape()) +
                                "; images are simulated for masks of two axes");
  }
  check_view(out, "out");
  check_same_shape(out.shape(), "out", mask.shape(), "mask");
  const Grid grid(mask.shape(), {});
  Bitmap inside;
  Reader().read_binary(mask, "mask", grid, inside);
  if (grid.frame().empty()) {
    return;
  }

  static const Normals normals;
  const Index width = grid.size[2];
  const Index step = out.strides()[1];
  std::vector<float> draws(static_cast<std::size_t>((width + 3) / 4 * 4));
  // The sum of two Gaussians is one Gaussian, so a pixel needs one draw.
  const auto painter = [&](const Gaussian& side) {
    return [mean = static_cast<float>(side.mean), step, from = draws.data(),
            sigma = static_cast<float>(std::hypot(side.sigma, noise))](float* row, Index x) {
      row[x * step] = mean + sigma * from[x];
    };
  };
  const auto paint_inside = painter(scene.inside);
  const auto paint_outside = painter(scene.outside);
  const std::uint64_t stream = random_bits(seed, 0);
  for (Index y = 0; y < grid.size[1]; ++y) {
    normals.draw(random_bits(stream, static_cast<std::uint64_t>(y)), draws);
    float* row = out.data() + y * out.strides()[0];
    for (Index x = 0; x < width; ++x) {
      paint_outside(row, x);
    }
    for (Index column = inside.box().first_column(); column < inside.box().end_column(); ++column) {
      for (Word word = inside.bits().word(0, y, column); word != 0; word &= word - 1) {
        paint_inside(row, column * word_bits + std::countr_zero(word));
      }
    }
  }
}

} // namespace maskgauge
