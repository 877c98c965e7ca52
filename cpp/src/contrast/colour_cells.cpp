#include "contrast/colour_cells.hpp"

#include "base/kernels/dispatch.hpp"
#include "contrast/tallies.hpp"

#include <cmath>
#include <limits>

namespace maskgauge::detail {
namespace {

constexpr int most_fits = 8;
constexpr double outlier_square = 25; // of the deviations from the mean
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t chroma_axes = most_chroma_axes;

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.empty() ? 0 : *middle;
}

/// Also says whether any colour is an outlier.
Gaussian gaussian_of(std::span<const Colour> colours, bool& has_outliers) {
  Gaussian fit;
  Colour most{};
  kernels<ColourKernels>().fit_gaussian(colours.data(), std::ssize(colours), fit, most);
  has_outliers = false;
  for (std::size_t axis = 0; axis < most_channels; ++axis) {
    has_outliers |= most[axis] > outlier_square * fit.covariance[axis][axis];
  }
  return fit;
}

/// Fits without the outliers, which it moves out of `colours`, to the end of what that spanned.
Gaussian fit_inliers(std::span<Colour>& colours) {
  bool has_outliers = false;
  Gaussian fit = gaussian_of(colours, has_outliers);
  for (int turn = 1; turn < most_fits && has_outliers; ++turn) {
    const auto outliers = std::partition(colours.begin(), colours.end(), [&](const Colour& colour) {
      bool near = true;
      for (std::size_t axis = 0; axis < most_channels; ++axis) {
        const double gap = colour[axis] - fit.mean[axis];
        near &= gap * gap <= outlier_square * fit.covariance[axis][axis];
      }
      return near;
    });
    colours = std::span(colours.begin(), outliers);
    fit = gaussian_of(colours, has_outliers);
  }
  return fit;
}

/// The Gaussian of rows * (colour - centre), with `ridge` added to each variance.
Gaussian mapped(const Gaussian& fit, const Matrix& rows, const Colour& centre, double ridge) {
  Gaussian out;
  for (std::size_t row = 0; row < chroma_axes; ++row) {
    out.covariance[row][row] = ridge;
    for (std::size_t inner = 0; inner < most_channels; ++inner) {
      out.mean[row] += rows[row][inner] * (fit.mean[inner] - centre[inner]);
      for (std::size_t column = 0; column < chroma_axes; ++column) {
        for (std::size_t other = 0; other < most_channels; ++other) {
          out.covariance[row][column] +=
              rows[row][inner] * fit.covariance[inner][other] * rows[column][other];
        }
      }
    }
  }
  return out;
}

/// The inverse of the Cholesky factor of a covariance of the chroma axes.
Matrix whitening_of(const Matrix& covariance) {
  Matrix factor{};
  Matrix inverse{};
  for (std::size_t row = 0; row < chroma_axes; ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      double rest = covariance[row][column];
      for (std::size_t inner = 0; inner < column; ++inner) {
        rest -= factor[row][inner] * factor[column][inner];
      }
      factor[row][column] = column < row ? rest / factor[column][column] : std::sqrt(rest);
    }
    for (std::size_t column = 0; column <= row; ++column) {
      double rest = column == row ? 1 : 0;
      for (std::size_t inner = column; inner < row; ++inner) {
        rest -= factor[row][inner] * inverse[inner][column];
      }
      inverse[row][column] = rest / factor[row][row];
    }
  }
  return inverse;
}

/// Both sides in equal shares.
struct Mixture {
  explicit Mixture(const std::array<Gaussian, 2>& sides) {
    Matrix within{};
    double spread = 0;
    for (std::size_t row = 0; row < most_channels; ++row) {
      both.mean[row] = (sides[0].mean[row] + sides[1].mean[row]) / 2;
      for (std::size_t column = 0; column < most_channels; ++column) {
        within[row][column] =
            (sides[0].covariance[row][column] + sides[1].covariance[row][column]) / 2;
        both.covariance[row][column] =
            within[row][column] + (sides[0].mean[row] - sides[1].mean[row]) *
                                      (sides[0].mean[column] - sides[1].mean[column]) / 4;
      }
      spread += both.covariance[row][row];
    }
    // A little more variance, for flat clouds. It keeps rounding from passing for chroma, too.
    for (std::size_t row = 0; row < most_channels; ++row) {
      const double ridge = 1e-4 * both.covariance[row][row] + (spread > 0 ? 1e-10 * spread : 1e-6);
      within[row][row] += ridge;
      both.covariance[row][row] += ridge;
    }
    Matrix residuals{};
    for (std::size_t axis = 0; axis < chroma_axes; ++axis) {
      residuals[axis][0] = -within[axis + 1][0] / within[0][0];
      residuals[axis][axis + 1] = 1;
    }
    const Matrix whitening = whitening_of(mapped(both, residuals, both.mean, 0).covariance);
    for (std::size_t row = 0; row < chroma_axes; ++row) {
      for (std::size_t inner = 0; inner <= row; ++inner) {
        for (std::size_t column = 0; column < most_channels; ++column) {
          to_chroma[row][column] += whitening[row][inner] * residuals[inner][column];
        }
      }
    }
  }

  Gaussian both;
  /// Takes a colour about the mean to the chroma that its brightness does not explain, whitened.
  Matrix to_chroma{};
};

/// The ratio ranges further as the sides move apart. `sides` are whitened as a mixture.
double slice_width(const std::array<Gaussian, 2>& sides, double size) {
  double squared_gap = 0;
  for (std::size_t axis = 0; axis < chroma_axes; ++axis) {
    const double gap = sides[0].mean[axis] - sides[1].mean[axis];
    squared_gap += gap * gap;
  }
  // In the deviations of one side.
  const double gap = std::sqrt(squared_gap / std::max(1 - squared_gap / 4, 1e-3));
  return std::clamp(0.7 * gap, size < 200 ? 2 : 1.25, 2.5);
}

/// Sets the quadratic that gives the log-likelihood ratio, in slices. `sides` are in places.
void set_slices(const std::array<Gaussian, 2>& sides, double width, ColourCells& cells) {
  double constant = cells.slices / 2.0;
  Colour linear{};
  Matrix products{};
  for (std::size_t side = 0; side < 2; ++side) {
    const double weight = (side == 0 ? -0.5 : 0.5) / width;
    const Matrix whitening = whitening_of(sides[side].covariance);
    for (std::size_t row = 0; row < chroma_axes; ++row) {
      double centre = 0;
      for (std::size_t axis = 0; axis <= row; ++axis) {
        centre += whitening[row][axis] * sides[side].mean[axis];
      }
      constant += weight * (centre * centre - 2 * std::log(whitening[row][row]));
      for (std::size_t axis = 0; axis <= row; ++axis) {
        linear[axis] -= weight * 2 * centre * whitening[row][axis];
        for (std::size_t other = 0; other <= axis; ++other) {
          products[axis][other] +=
              weight * (other < axis ? 2 : 1) * whitening[row][axis] * whitening[row][other];
        }
      }
    }
  }
  cells.slice_constant = static_cast<float>(constant);
  for (std::size_t axis = 0; axis < chroma_axes; ++axis) {
    cells.slice_linear[axis] = static_cast<float>(linear[axis]);
    for (std::size_t other = 0; other <= axis; ++other) {
      cells.slice_products[axis][other] = static_cast<float>(products[axis][other]);
    }
  }
}

/// The brightness that thin levels should span: that of the samples, but for those far from the
/// inliers.
std::array<double, 2> brightness_span(const ColourSamples& samples,
                                      const std::array<std::span<Colour>, 2>& inliers) {
  const auto extent_within = [](const auto& sides, double low, double high) {
    std::array extent{infinity, -infinity};
    for (const auto& side : sides) {
      for (const Colour& colour : side) {
        if (colour[0] >= low && colour[0] <= high) {
          extent = {std::min(extent[0], colour[0]), std::max(extent[1], colour[0])};
        }
      }
    }
    return extent[0] <= extent[1] ? extent : std::array<double, 2>{};
  };
  const auto [low, high] = extent_within(inliers, -infinity, infinity);
  const double reach = low < high ? 8 * (high - low) : infinity;
  const auto [least, most] = extent_within(samples, low - reach, high + reach);
  // Unequal, and no simple fractions, so that whole numbers do not fall on the levels' edges.
  const double span = least < most ? most - least : 1e-3;
  return {least - 0.1137 * span, most + 0.1291 * span};
}

} // namespace

ColourUnits choose_units(const ColourSamples& samples, int channels, bool are_doubles) {
  ColourUnits units;
  std::vector<double> values;
  const auto median_over = [&](auto value_of) {
    values.clear();
    for (const auto& side : samples) {
      std::ranges::transform(side, std::back_inserter(values), value_of);
    }
    return median_of(values);
  };
  double largest = 0;
  for (std::size_t channel = 0; channel < static_cast<std::size_t>(channels); ++channel) {
    units.origin[channel] = median_over([&](const Colour& colour) { return colour[channel]; });
    largest = std::max(largest, std::abs(units.origin[channel]));
  }
  double distance = median_over([&](const Colour& colour) {
    double most = 0;
    for (std::size_t channel = 0; channel < most_channels; ++channel) {
      most = std::max(most, std::abs(colour[channel] - units.origin[channel]));
    }
    return most;
  });
  if (distance == 0) {
    std::erase(values, 0.0);
    distance = values.empty() ? largest : median_of(values);
  }
  const int most_exponent = are_doubles ? 1000 : 120;
  units.unit =
      distance > 0
          ? std::ldexp(1.0, -std::clamp(std::ilogb(distance), -most_exponent, most_exponent))
          : 1;
  return units;
}

ColourCells place_cells(ColourSamples& samples, int channels, const ColourUnits& units,
                        const std::array<double, 2>& sizes, bool are_bytes) {
  std::array<std::span<Colour>, 2> inliers{samples[0], samples[1]};
  std::array<Gaussian, 2> sides;
  for (std::size_t side = 0; side < 2; ++side) {
    for (Colour& colour : samples[side]) {
      for (std::size_t channel = 0; !are_bytes && channel < most_channels; ++channel) {
        colour[channel] = std::clamp((colour[channel] - units.origin[channel]) * units.unit,
                                     -ColourUnits::limit, ColourUnits::limit);
      }
      channels == 2 ? to_colour_axes<2>(colour.data()) : to_colour_axes<3>(colour.data());
    }
    sides[side] = fit_inliers(inliers[side]);
  }

  // Coarse cells raise the estimate, and sparse ones lower it. These balance the two for Gaussians.
  // The numbers are odd, so that a grey image lies in the middle of one cell.
  const double size = effective_size(sizes[0], sizes[1]);
  ColourCells cells{};
  cells.slices = size < 200 ? 5 : 7;
  cells.cuts = size < 1600 ? 1 : size < 40'000 ? 3 : 5;

  const Mixture mixture(sides);
  // A cut is one deviation wide.
  const double middle = cells.cuts / 2.0;
  for (std::size_t axis = 0; axis < chroma_axes; ++axis) {
    double constant = middle;
    for (std::size_t other = 0; other < most_channels; ++other) {
      cells.place_weights[axis][other] = static_cast<float>(mixture.to_chroma[axis][other]);
      constant -= cells.place_weights[axis][other] * mixture.both.mean[other];
    }
    cells.place_constants[axis] = static_cast<float>(constant);
  }
  for (Gaussian& side : sides) {
    side = mapped(side, mixture.to_chroma, mixture.both.mean, 1e-3);
    for (std::size_t axis = 0; axis + 1 < static_cast<std::size_t>(channels); ++axis) {
      side.mean[axis] += middle;
    }
  }
  set_slices(sides, slice_width(sides, size), cells);

  // Among many cells, the levels of bytes are those of a grey image, and not three times as many.
  cells.levels = are_bytes                      ? (cells.cuts == 1 ? 768 : 256)
                 : sizes[0] + sizes[1] < 20'000 ? 1024
                                                : 4096 >> (cells.cuts / 2);
  const auto [low, high] = are_bytes ? std::array{0.0, 768.0} : brightness_span(samples, inliers);
  cells.level_weight = static_cast<float>(cells.levels / (high - low));
  cells.level_constant = static_cast<float>(-low * cells.levels / (high - low));
  return cells;
}

} // namespace maskgauge::detail
