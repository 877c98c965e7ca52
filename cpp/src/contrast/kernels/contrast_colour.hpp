// Fitting clouds to colours, and counting colours into bins that follow those clouds.
#pragma once

#include "contrast/kernels/contrast.hpp"

namespace maskgauge::detail {

/// Takes a colour to a space in which a cloud of colours is a unit ball: rows * (colour - mean).
struct Whitening {
  double mean[most_channels];
  double rows[most_channels][most_channels]; ///< lower triangular
  double log_volume;                         ///< the logarithm of the cloud's determinant
};

/// Sums over colours, taken about a Whitening's mean.
struct Moments {
  double count;
  double sums[most_channels];
  double products[most_channels][most_channels]; ///< lower triangular
};

/// A colour whose squared whitened length is above this is an outlier of its cloud.
inline constexpr double outlier_square = 36;

/// The default bins of a colour image: `cuts` cubed cells of colour space, each sliced by the
/// log-likelihood ratio of the two sides' clouds.
struct ColourBins {
  Whitening sides[2];
  Whitening both;
  int cuts;
  int slices;
  double slice_width;
};

/// Colours of three or four channels as the kernels take them: interleaved unsigned bytes or
/// floats, or else a plane of doubles for each channel.
struct Colours {
  enum class Form : std::uint8_t { bytes, floats, planes };
  Form form;
  int channels;
  Index count;
  const void* values;
  Index plane_step;
  double plane_scale; ///< multiplies the planes, so that their squares are within a double's range
  const std::byte* upcoming;
};

/// A bin has this many counts side by side, so that equal neighbours do not wait for each other.
inline constexpr Index colour_stripes = 8;

struct ColourKernels {
  /// With a cloud, sums about its mean and leaves out its outliers.
  void (*add_moments)(const Colours& colours, const Whitening* cloud, Moments& moments);
  /// Adds to `inliers` how many colours are no outliers of their side, and their squared lengths.
  void (*count_colours)(const Colours& colours, const ColourBins& bins, int side, Count* table,
                        double* inliers);
};

} // namespace maskgauge::detail
