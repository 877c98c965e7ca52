// Counting pixels into histograms. Every input is a plain array of one side's pixels.
#pragma once

#include <maskgauge/view.hpp>

namespace maskgauge::detail {

using Count = std::uint32_t;

/// Bytes are counted in several tables, so that equal neighbours do not wait for each other.
inline constexpr Index byte_stripes = 8;
inline constexpr Index stripe_length = 256 + 16;
inline constexpr Index pair_values = Index{1} << 16;

/// `bins` equal bins over [low, high]. A value's bin is (value * shrink - start) * scale.
struct EqualBins {
  double low;
  double high;
  Index bins;
  double shrink;
  double start;
  double scale;
};

inline constexpr int most_channels = 4;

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

/// Colours as the kernels take them: interleaved unsigned bytes, or else a plane of doubles for
/// each of at least three channels.
struct Colours {
  const std::uint8_t* bytes;
  const std::byte* upcoming;
  const double* planes;
  Index plane_step;
  int channels;
  Index count;
};

struct ContrastKernels {
  void (*count_bytes)(const std::uint8_t* values, Index count, Count* stripes);
  /// Counts 16-bit values, or bytes two at a time. Prefetches what follows `upcoming` meanwhile.
  void (*count_pairs)(const std::byte* values, Index count, const std::byte* upcoming,
                      Count* table);
  /// Adds a table of byte pairs to the first stripe, and clears it.
  void (*fold_pairs)(Count* table, Count* stripes);
  /// Every bit that is set in one of some 16-bit values.
  std::uint16_t (*bits_in_use)(const std::byte* values, Index count);
  /// Lists the indices below `end` at which either table is not zero, and returns how many. The
  /// tables are read in whole blocks of 64.
  Index (*list_used)(const Count* first, const Count* second, Index end, std::int32_t* out);
  /// codes = codes * bins + the value's bin. A value out of range makes its code `spare` for good.
  void (*encode)(const double* values, Index count, const EqualBins& bins, std::int32_t spare,
                 std::int32_t* codes);
  void (*count_codes)(const std::int32_t* codes, Index count, Count* table);
  /// Counts colours of 3 or 4 bytes by the sum of each channel's entry in `parts`, up to `spare`.
  /// `parts` has 256 entries for each channel, the last channel first.
  void (*count_by_parts)(const std::uint8_t* colours, Index count, int channels,
                         const std::int32_t* parts, std::int32_t spare, const std::byte* upcoming,
                         Count* table);
  /// With `trim`, leaves out the cloud's outliers.
  void (*add_moments)(const Colours& colours, const Whitening& cloud, bool trim, Moments& moments);
  /// Adds to `inliers` how many colours are no outliers of their side, and their squared lengths.
  void (*count_colours)(const Colours& colours, const ColourBins& bins, int side, Count* table,
                        double* inliers);
};

} // namespace maskgauge::detail
