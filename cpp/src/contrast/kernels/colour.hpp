// Giving each colour its cell of chroma, and its thin level of brightness in that cell.
#pragma once

#include "contrast/kernels/contrast.hpp"

namespace maskgauge::detail {

inline constexpr int most_chroma_axes = most_channels - 1;

using Colour = std::array<double, most_channels>;
using Matrix = std::array<Colour, most_channels>;

struct Gaussian {
  Colour mean{};
  Matrix covariance{};
};

/// Turns channels into the brightness, and then the chroma: what is the same all over a grey image.
/// The second of two channels, and the fourth, may be an alpha, so they are no part of brightness.
template <int channels, class Value> static inline void to_colour_axes(Value* colour) {
  if constexpr (channels >= 3) {
    const Value green = colour[1];
    colour[1] = colour[0] - green;
    colour[0] = colour[0] + green + colour[2];
    colour[2] = colour[2] - green;
  }
}

/// Values that floats would round or overflow are read as (value - origin) * unit.
struct ColourUnits {
  double origin[most_channels]{};
  double unit = 1;
  /// No such value counts for more than this, so that squares stay finite.
  static constexpr double limit = 1e9;
};

/// A colour's code is ((slice * cuts + first cut) * cuts + second cut) * levels + level.
struct ColourCells {
  /// Each place is a constant and a weight for each colour axis, up to its own. The whole parts of
  /// the first two are the cuts.
  float place_constants[most_chroma_axes];
  float place_weights[most_chroma_axes][most_channels];
  /// The slice is the whole part of a quadratic in the places, whose matrix is lower triangular.
  float slice_constant;
  float slice_linear[most_chroma_axes];
  float slice_products[most_chroma_axes][most_chroma_axes];
  /// The level is the whole part of brightness * level_weight + level_constant. Bytes have no
  /// constant.
  float level_weight;
  float level_constant;
  int slices;
  int cuts;
  int levels; ///< a multiple of 64
};

/// Colours as the kernels take them: interleaved unsigned integers or floats, or else a plane of
/// doubles for each channel.
struct Colours {
  enum class Form : std::uint8_t { bytes, shorts, floats, planes };
  Form form;
  int channels;
  Index count;
  const void* values;
  Index plane_step;
  const std::byte* upcoming;
};

struct ColourKernels {
  void (*count_colours)(const Colours& colours, const ColourUnits& units, const ColourCells& cells,
                        Count* table);
  /// Counts colours of 3 or 4 bytes into equal bins that span all 256 levels of each channel.
  void (*count_cubes)(const Colours& colours, int bins, Count* table);
  /// Also gives the greatest squared deviation along each axis.
  void (*fit_gaussian)(const Colour* colours, Index count, Gaussian& fit, Colour& most);
  /// Adds the counts to `sums`, and returns their total.
  Count (*add_up)(const Count* counts, Index length, Count* sums);
};

} // namespace maskgauge::detail
