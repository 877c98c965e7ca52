#include "contrast/colour.hpp"

#include "base/kernels/dispatch.hpp"
#include "contrast/kernels/contrast_colour.hpp"

#include <cmath>
#include <numeric>

namespace maskgauge::detail {
namespace {

constexpr int most_fits = 8;
// A side is fitted again without its outliers if they hold this much of one direction's variance.
// With many pixels the grid makes up for a poorer fit, and another pass costs more.
constexpr double most_outlier_share(double pixels) { return pixels < 10'000 ? 0.5 : 0.9; }
constexpr double least_pixels_per_cell = 200;
constexpr double most_cuts = 8;

using Vector = std::array<double, most_channels>;
using Matrix = std::array<Vector, most_channels>;

/// Matrices are symmetric, and only their lower triangles are kept.
struct Cloud {
  double count = 0;
  Vector mean{};
  Matrix covariance{};
};

Cloud cloud_of(std::span<const Moments> parts, const Whitening& about) {
  Cloud cloud;
  for (const Moments& part : parts) {
    cloud.count += part.count;
  }
  const double weight = 1 / std::max(cloud.count, 1.0);
  const auto mean_of = [&](auto field) {
    double sum = 0;
    for (const Moments& part : parts) {
      sum += field(part);
    }
    return sum * weight;
  };
  Vector shift{};
  for (std::size_t row = 0; row < most_channels; ++row) {
    shift[row] = mean_of([&](const Moments& part) { return part.sums[row]; });
    cloud.mean[row] = about.mean[row] + shift[row];
    for (std::size_t column = 0; column <= row; ++column) {
      cloud.covariance[row][column] =
          mean_of([&](const Moments& part) { return part.products[row][column]; }) -
          shift[row] * shift[column];
    }
    // What rounding may have taken from the variance, so that the matrix stays positive.
    cloud.covariance[row][row] +=
        1e-12 * shift[row] * shift[row] + 1e-28 * cloud.mean[row] * cloud.mean[row];
  }
  return cloud;
}

Cloud even_mixture(const Cloud& first, const Cloud& second) {
  Cloud both;
  for (std::size_t row = 0; row < most_channels; ++row) {
    both.mean[row] = (first.mean[row] + second.mean[row]) / 2;
    for (std::size_t column = 0; column <= row; ++column) {
      both.covariance[row][column] =
          (first.covariance[row][column] + second.covariance[row][column]) / 2 +
          (first.mean[row] - second.mean[row]) * (first.mean[column] - second.mean[column]) / 4;
    }
  }
  return both;
}

/// The inverse of the Cholesky factor. A little of the mixture's variance is added, for the sake of
/// flat clouds: grey stored as RGB, a constant alpha, a single colour.
Whitening whiten(const Cloud& cloud, const Cloud& both) {
  Whitening out{};
  Matrix factor{};
  for (std::size_t row = 0; row < most_channels; ++row) {
    out.mean[row] = cloud.mean[row];
    const double spread = both.covariance[row][row];
    const double ridge = spread > 1e-300 ? 1e-5 * spread : 1;
    for (std::size_t column = 0; column <= row; ++column) {
      double rest = cloud.covariance[row][column];
      for (std::size_t inner = 0; inner < column; ++inner) {
        rest -= factor[row][inner] * factor[column][inner];
      }
      factor[row][column] =
          column < row ? rest / factor[column][column] : std::sqrt(std::max(rest, 0.0) + ridge);
    }
    out.log_volume += 2 * std::log(factor[row][row]);
    for (std::size_t column = 0; column <= row; ++column) {
      double rest = column == row ? 1 : 0;
      for (std::size_t inner = column; inner < row; ++inner) {
        rest -= factor[row][inner] * out.rows[inner][column];
      }
      out.rows[row][column] = rest / factor[row][row];
    }
  }
  return out;
}

/// The mean squared whitened length of the cloud's own colours: its number of dimensions.
double mean_square(const Cloud& cloud, const Whitening& whitening) {
  double sum = 0;
  for (std::size_t row = 0; row < most_channels; ++row) {
    for (std::size_t first = 0; first <= row; ++first) {
      for (std::size_t second = 0; second <= first; ++second) {
        sum += (first == second ? 1 : 2) * whitening.rows[row][first] *
               whitening.rows[row][second] * cloud.covariance[first][second];
      }
    }
  }
  return sum;
}

/// Coarse bins raise the estimate, and sparse ones lower it. These balance the two for Gaussians.
void choose_resolution(double size, ColourBins& bins) {
  bins.slices = size < 70 ? 4 : size < least_pixels_per_cell ? 6 : 8;
  bins.slice_width = size < 70 ? 2.25 : size < least_pixels_per_cell ? 2 : 1.5;
  bins.cuts = static_cast<int>(std::clamp(std::cbrt(size / least_pixels_per_cell), 1.0, most_cuts));
}

/// Whether the colours lie so far from the origin of their sums that rounding hid their spread.
bool spread_is_lost(const Cloud& both) {
  for (std::size_t row = 0; row < most_channels; ++row) {
    if (both.covariance[row][row] < 1e-9 * both.mean[row] * both.mean[row]) {
      return true;
    }
  }
  return false;
}

/// Moves the pixels that have every channel in range to the front, and counts them.
Index keep_within(const std::array<double, 2>& range, const Batch& batch, int channels) {
  Index kept = 0;
  for (Index index = 0; index < batch.count; ++index) {
    bool within = true;
    for (int channel = 0; channel < channels; ++channel) {
      double* plane = batch.planes + channel * Batch::most_pixels;
      within &= plane[index] >= range[0] && plane[index] <= range[1];
      plane[kept] = plane[index];
    }
    kept += within ? 1 : 0;
  }
  return kept;
}

/// A power of two that brings most values near 1, if their squares might leave a double's range.
double plane_scale(Sides& sides) {
  const auto [low, high] = sides.extent();
  if (const double largest = std::max(-low, high); largest < 1e100 && largest > 1e-100) {
    return 1;
  }
  // The mean exponent, since the largest value may be one hot pixel.
  std::vector<std::array<Index, 2>> sums(sides.workers());
  sides.for_each_widened([&](const Batch& batch) {
    for (Index channel = 0; channel < sides.channels(); ++channel) {
      for (const double value : std::span(batch.planes + channel * Batch::most_pixels,
                                          static_cast<std::size_t>(batch.count))) {
        sums[batch.worker][0] += value != 0 ? std::ilogb(value) : 0;
        sums[batch.worker][1] += value != 0 ? 1 : 0;
      }
    }
  });
  const auto total = [&](std::size_t field) {
    return std::accumulate(sums.begin(), sums.end(), Index{0},
                           [&](Index sum, const auto& part) { return sum + part[field]; });
  };
  const Index exponent = total(0) / std::max<Index>(total(1), 1);
  return std::ldexp(1.0, -static_cast<int>(std::clamp<Index>(exponent, -1000, 1000)));
}

/// Hands out the colours that are in range, in the form that the kernels take them.
class ColourSource {
public:
  ColourSource(Sides& sides, const ContrastOptions& options)
      : sides_(sides), range_(options.range) {
    if (sides.channels() >= 3 && !range_) {
      form_ = sides.type() == ElementType::of<std::uint8_t>() ? Colours::Form::bytes
              : sides.type() == ElementType::of<float>()      ? Colours::Form::floats
                                                              : Colours::Form::planes;
    }
    if (form_ == Colours::Form::planes && sides.type().kind == NumberKind::floating) {
      scale_ = plane_scale(sides);
    }
  }

  template <class Visit> void for_each(Pass pass, Visit visit) {
    const int channels = sides_.channels();
    if (form_ != Colours::Form::planes) {
      sides_.for_each(
          [&](const Batch& batch) {
            visit(batch, Colours{form_, channels, batch.count, batch.pixels, 0, 1, batch.upcoming});
          },
          pass);
      return;
    }
    sides_.for_each_widened(
        [&](const Batch& batch) {
          const Index count = range_ ? keep_within(*range_, batch, channels) : batch.count;
          if (channels == 2) {
            std::fill_n(batch.planes + 2 * Batch::most_pixels, count, 0.0);
          }
          visit(batch, Colours{form_, std::max(channels, 3), count, batch.planes,
                               Batch::most_pixels, scale_, batch.upcoming});
        },
        pass);
  }

private:
  Sides& sides_;
  std::optional<std::array<double, 2>> range_;
  Colours::Form form_ = Colours::Form::planes;
  double scale_ = 1;
};

void add_up_stripes(std::vector<Index>& counts) {
  const Index bins = std::ssize(counts) / colour_stripes;
  for (Index bin = 0; bin < bins; ++bin) {
    const auto first = counts.begin() + bin * colour_stripes;
    counts[static_cast<std::size_t>(bin)] = std::reduce(first, first + colour_stripes);
  }
  counts.resize(static_cast<std::size_t>(bins));
}

/// Of one side's colours, those that are no outliers of its cloud.
struct Inliers {
  double share = 1;
  double mean_square = 0;
};

/// Fits the bins and counts into them. Sums are kept by band and added in order, so that threads
/// cannot change their rounding.
class ColourCounter {
public:
  ColourCounter(Sides& sides, const ContrastOptions& options, Tallies& tallies)
      : sides_(sides), source_(sides, options), tallies_(tallies), bands_(sides.bands()) {}

  [[nodiscard]] Index cells() const {
    return Index{bins_.slices} * bins_.cuts * bins_.cuts * bins_.cuts;
  }

  /// Fits to the colours of a pass, and leaves their counts in the tallies.
  std::array<Inliers, 2> fit(Pass pass) {
    bins_ = {};
    std::array<double, 2> sizes{};
    std::array<Inliers, 2> inliers;
    for (int fit = 0; fit < most_fits; ++fit) {
      const std::array clouds = find_clouds(pass, fit > 0);
      const Cloud both = even_mixture(clouds[0], clouds[1]);
      bins_.sides[0] = whiten(clouds[0], both);
      bins_.sides[1] = whiten(clouds[1], both);
      bins_.both = whiten(both, both);
      if (fit == 0) {
        for (std::size_t side = 0; side < 2; ++side) {
          sizes[side] =
              pass == Pass::samples ? static_cast<double>(sides_.count(side)) : clouds[side].count;
        }
        choose_resolution(effective_size(sizes[0], sizes[1]), bins_);
        if (sides_.type().bytes > 1 && spread_is_lost(both)) {
          continue;
        }
      }
      inliers = count(pass);
      const auto is_swayed = [&](std::size_t side) {
        const double pixels = inliers[side].share * sizes[side];
        return pixels > 0 &&
               inliers[side].mean_square <
                   mean_square(clouds[side], bins_.sides[side]) - most_outlier_share(pixels);
      };
      if (!is_swayed(0) && !is_swayed(1)) {
        break;
      }
    }
    return inliers;
  }

  std::array<Inliers, 2> count(Pass pass, bool check = false) {
    tallies_.clear(sides_.workers(), cells() * colour_stripes);
    std::vector<std::array<double, 3>> sums(2 * bands_); // inliers, their squares, and all
    source_.for_each(pass, [&](const Batch& batch, const Colours& colours) {
      if (check) {
        sides_.check_finite(batch);
      }
      auto& sum = sums[batch.side * bands_ + batch.band];
      kernel_.count_colours(colours, bins_, static_cast<int>(batch.side), tallies_.of(batch),
                            sum.data());
      sum[2] += static_cast<double>(colours.count);
    });
    const auto of_side = [&](std::size_t side) {
      std::array<double, 3> total{};
      for (const auto& part : std::span(sums).subspan(side * bands_, bands_)) {
        std::ranges::transform(total, part, total.begin(), std::plus{});
      }
      return Inliers{total[0] / std::max(total[2], 1.0), total[1] / std::max(total[0], 1.0)};
    };
    return {of_side(0), of_side(1)};
  }

private:
  /// With `trim`, without the outliers of the clouds so far.
  std::array<Cloud, 2> find_clouds(Pass pass, bool trim) {
    std::vector<Moments> moments(2 * bands_);
    source_.for_each(pass, [&](const Batch& batch, const Colours& colours) {
      Moments& sums = moments[batch.side * bands_ + batch.band];
      kernel_.add_moments(colours, trim ? &bins_.sides[batch.side] : nullptr, sums);
      if (!std::isfinite(std::reduce(sums.sums, sums.sums + most_channels))) {
        sides_.check_finite(batch);
      }
    });
    return {cloud_of(std::span(moments).first(bands_), bins_.sides[0]),
            cloud_of(std::span(moments).last(bands_), bins_.sides[1])};
  }

  const ColourKernels& kernel_ = kernels<ColourKernels>();
  Sides& sides_;
  ColourSource source_;
  Tallies& tallies_;
  std::size_t bands_;
  ColourBins bins_{};
};

/// Whether all the colours lie in the clouds as their sample does. A pattern with the lattice's
/// period would not.
bool are_alike(const Inliers& sample, const Inliers& all) {
  return std::abs(sample.share - all.share) < 0.02 &&
         std::abs(sample.mean_square - all.mean_square) < 0.5;
}

} // namespace

void count_colours(Sides& sides, const ContrastOptions& options, Tallies& tallies,
                   Histograms& out) {
  ColourCounter counter(sides, options, tallies);
  const auto sample_serves = [&] {
    const std::array sample = counter.fit(Pass::samples);
    // plane_scale has checked every value of the other floating types.
    const bool may_not_be_finite = sides.type() == ElementType::of<float>();
    return std::ranges::equal(sample, counter.count(Pass::sides, may_not_be_finite), are_alike);
  };
  // A range might leave next to nothing of a sample.
  if (options.range || !sides.choose_samples() || !sample_serves()) {
    counter.fit(Pass::sides);
  }
  tallies.write(counter.cells() * colour_stripes, Pass::sides, out);
  add_up_stripes(out.inside);
  add_up_stripes(out.outside);
  out.shape.assign(1, counter.cells());
  out.edges.clear();
}

} // namespace maskgauge::detail
