#include "kernels/contrast_colour.hpp"

#include "kernels/simd.hpp"

#include <cstring>

namespace maskgauge::detail {
namespace {

// Colours are taken in blocks. Sums run in a fixed number of lanes, so that they round the same on
// every instruction set; within a block, floats hold the sums of bytes and their products exactly.
constexpr Index colour_block = 1024;
template <class Real> constexpr Index sum_lanes = 64 / sizeof(Real);

/// A colour's coordinates are (channel - origin) * unit.
struct Coordinates {
  double origin[most_channels]{};
  double unit[most_channels]{1, 1, 1, 1};
};

/// Colours of the type `Stored`, as a plane of `Real` for each channel.
template <class Stored, class Real, int channels> struct Block {
  using Reals = xsimd::batch<Real>;
  static constexpr auto lanes = static_cast<Index>(Reals::size);

  /// Takes the colours from `begin` on, padded with zeros to whole lanes. Only values that are too
  /// fine or too large for `Real` are taken to `coordinates`.
  Block(const Colours& colours, Index begin, const Coordinates coordinates = {})
      : count(std::min(colour_block, colours.count - begin)),
        padded((count + sum_lanes<Real> - 1) / sum_lanes<Real> * sum_lanes<Real>) {
    for (int channel = 0; channel < channels; ++channel) {
      std::memset(planes[channel] + padded - sum_lanes<Real>, 0, 64);
    }
    constexpr bool planar = std::is_same_v<Stored, double>;
    const auto* __restrict from = static_cast<const Stored*>(colours.values);
    const Index step = colours.plane_step;
    const double scale = colours.plane_scale;
    for (Index index = 0, end = count; index < end; ++index) {
      for (int channel = 0; channel < channels; ++channel) {
        const Stored value =
            from[planar ? channel * step + begin + index : (begin + index) * channels + channel];
        if constexpr (sizeof(Stored) == 1) {
          planes[channel][index] = value;
        } else {
          const double wide = planar ? value * scale : value;
          planes[channel][index] = static_cast<Real>(
              sizeof(Real) == 4 ? (wide - coordinates.origin[channel]) * coordinates.unit[channel]
                                : wide);
        }
      }
    }
  }

  void load(Index index, Reals* colour) const {
    // So that sums of squares stay finite. Floats in doubles need no limit.
    constexpr bool limited = sizeof(Stored) >= sizeof(Real);
    const Reals most(static_cast<Real>(sizeof(Real) == 4 ? 1e9 : 1e140));
    for (int channel = 0; channel < channels; ++channel) {
      const Reals value = Reals::load_aligned(planes[channel] + index);
      colour[channel] = limited ? xsimd::clip(value, -most, most) : value;
    }
  }
  /// The lanes from `index` on that are not padding.
  [[nodiscard]] auto real(Index index) const {
    alignas(64) static constexpr Real ramp[16]{0, 1, 2,  3,  4,  5,  6,  7,
                                               8, 9, 10, 11, 12, 13, 14, 15};
    return Reals::load_aligned(ramp) < Reals(static_cast<Real>(count - index));
  }

  Index count;
  Index padded;
  // Planes a whole page apart would be mistaken for each other by the CPU's store buffer.
  alignas(64) Real planes[channels][colour_block + 80];
};

template <class Real, int channels> struct Cloud {
  using Reals = xsimd::batch<Real>;

  explicit Cloud(const Whitening& whitening, const Coordinates& in = {}, double scale = 1) {
    for (int row = 0; row < channels; ++row) {
      mean[row] = static_cast<Real>((whitening.mean[row] - in.origin[row]) * in.unit[row]);
      for (int column = 0; column <= row; ++column) {
        rows[row][column] =
            static_cast<Real>(whitening.rows[row][column] / in.unit[column] * scale);
      }
    }
  }
  [[nodiscard]] Reals whitened(const Reals* colour, int row) const {
    Reals sum = (colour[0] - mean[0]) * rows[row][0];
    for (int column = 1; column <= row; ++column) {
      sum += (colour[column] - mean[column]) * rows[row][column];
    }
    return sum;
  }
  [[nodiscard]] Reals squared_length(const Reals* colour) const {
    Reals sum = whitened(colour, 0) * whitened(colour, 0);
    for (int row = 1; row < channels; ++row) {
      sum += whitened(colour, row) * whitened(colour, row);
    }
    return sum;
  }

  Real mean[channels];
  Real rows[channels][channels];
};

/// Totals by lane, which are added up in one order on every instruction set.
template <class Real> struct Totals {
  void add(Index lane, const xsimd::batch<Real>& sums) {
    alignas(64) Real part[xsimd::batch<Real>::size];
    sums.store_aligned(part);
    for (Index index = 0; index < std::ssize(part); ++index) {
      lanes[lane + index] += part[index];
    }
  }
  [[nodiscard]] double sum() const {
    double total = 0;
    for (const double lane : lanes) {
      total += lane;
    }
    return total;
  }
  double lanes[sum_lanes<Real>]{};
};

template <class Stored, int channels, bool trim>
void add_moments_as(const Colours& colours, const Whitening& whitening, Moments& moments) {
  using Real = std::conditional_t<sizeof(Stored) == 1, float, double>;
  using Reals = xsimd::batch<Real>;
  const Cloud<Real, channels> cloud(whitening);
  Totals<Real> all_count;
  Totals<Real> all_sums[channels];
  Totals<Real> all_products[channels][channels];
  for (Index begin = 0; begin < colours.count; begin += colour_block) {
    const Block<Stored, Real, channels> block(colours, begin);
    for (Index lane = 0; lane < sum_lanes<Real>; lane += block.lanes) {
      Reals count(0);
      Reals sums[channels]{};
      Reals products[channels][channels]{};
      for (Index index = lane; index < block.padded; index += sum_lanes<Real>) {
        prefetch(colours.upcoming, (begin + index) * channels * Index{sizeof(Stored)});
        Reals colour[channels];
        block.load(index, colour);
        if constexpr (trim) {
          const auto kept =
              block.real(index) & (cloud.squared_length(colour) <= Reals(Real{outlier_square}));
          count += xsimd::select(kept, Reals(1), Reals(0));
          for (int row = 0; row < channels; ++row) {
            colour[row] = xsimd::select(kept, colour[row] - cloud.mean[row], Reals(0));
          }
        }
        for (int row = 0; row < channels; ++row) {
          sums[row] += colour[row];
          for (int column = 0; column <= row; ++column) {
            products[row][column] += colour[row] * colour[column];
          }
        }
      }
      all_count.add(lane, count);
      for (int row = 0; row < channels; ++row) {
        all_sums[row].add(lane, sums[row]);
        for (int column = 0; column <= row; ++column) {
          all_products[row][column].add(lane, products[row][column]);
        }
      }
    }
  }
  moments.count += trim ? all_count.sum() : static_cast<double>(colours.count);
  for (int row = 0; row < channels; ++row) {
    moments.sums[row] += all_sums[row].sum();
    for (int column = 0; column <= row; ++column) {
      moments.products[row][column] += all_products[row][column].sum();
    }
  }
}

template <class Stored, int channels>
void count_colours_as(const Colours& colours, const ColourBins& bins, int side, Count* table,
                      double* inliers) {
  using Floats = xsimd::batch<float>;
  // About the mixture's mean and in its deviations, floats are fine enough for any type.
  Coordinates coordinates;
  for (int channel = 0; sizeof(Stored) > 1 && channel < channels; ++channel) {
    coordinates.origin[channel] = bins.both.mean[channel];
    coordinates.unit[channel] = bins.both.rows[channel][channel];
  }
  const Cloud<float, channels> inside(bins.sides[0], coordinates);
  const Cloud<float, channels> outside(bins.sides[1], coordinates);
  // The cells span two deviations each way.
  const Cloud<float, channels> both(bins.both, coordinates, bins.cuts / 4.0);
  const auto cuts = static_cast<float>(bins.cuts);
  const auto slices = static_cast<float>(bins.slices);
  const auto slope = static_cast<float>(0.5 / bins.slice_width);
  const auto offset = static_cast<float>(
      (bins.sides[1].log_volume - bins.sides[0].log_volume) * slope + slices / 2);
  // NaN becomes 0, so that even a racing writer cannot lead outside the table.
  const auto floor_below = [](const Floats& value, float end) {
    return xsimd::floor(xsimd::select(value > 0.F, xsimd::min(value, Floats(end - 1)), Floats(0)));
  };
  Totals<float> all_count;
  Totals<float> all_squares;
  for (Index begin = 0; begin < colours.count; begin += colour_block) {
    const Block<Stored, float, channels> block(colours, begin, coordinates);
    alignas(64) std::int32_t codes[colour_block];
    for (Index lane = 0; lane < sum_lanes<float>; lane += block.lanes) {
      Floats count(0);
      Floats squares(0);
      for (Index index = lane; index < block.padded; index += sum_lanes<float>) {
        prefetch(colours.upcoming, (begin + index) * channels * Index{sizeof(Stored)});
        Floats colour[channels];
        block.load(index, colour);
        const Floats to_inside = inside.squared_length(colour);
        const Floats to_outside = outside.squared_length(colour);
        Floats place = floor_below((to_outside - to_inside) * slope + offset, slices);
        for (int row = 0; row < 3 && bins.cuts > 1; ++row) {
          place = place * cuts + floor_below(both.whitened(colour, row) + cuts / 2, cuts);
        }
        xsimd::to_int(place * float{colour_stripes}).store_aligned(codes + index);
        const Floats own = side == 0 ? to_inside : to_outside;
        const auto kept = block.real(index) & (own <= float{outlier_square});
        count += xsimd::select(kept, Floats(1), Floats(0));
        squares += xsimd::select(kept, own, Floats(0));
      }
      all_count.add(lane, count);
      all_squares.add(lane, squares);
    }
    Index index = 0;
    for (; index + colour_stripes <= block.count; index += colour_stripes) {
      for (Index stripe = 0; stripe < colour_stripes; ++stripe) {
        ++table[codes[index + stripe] + stripe];
      }
    }
    for (; index < block.count; ++index) {
      ++table[codes[index]];
    }
  }
  inliers[0] += all_count.sum();
  inliers[1] += all_squares.sum();
}

/// Calls run<Stored, channels>().
template <class Run> void for_form(const Colours& colours, Run run) {
  const auto as = [&]<class Stored>(Stored) {
    colours.channels == 3 ? run.template operator()<Stored, 3>()
                          : run.template operator()<Stored, 4>();
  };
  colours.form == Colours::Form::bytes    ? as(std::uint8_t{})
  : colours.form == Colours::Form::floats ? as(float{})
                                          : as(double{});
}

void add_moments(const Colours& colours, const Whitening* cloud, Moments& moments) {
  for_form(colours, [&]<class Stored, int channels>() {
    cloud != nullptr ? add_moments_as<Stored, channels, true>(colours, *cloud, moments)
                     : add_moments_as<Stored, channels, false>(colours, {}, moments);
  });
}

void count_colours(const Colours& colours, const ColourBins& bins, int side, Count* table,
                   double* inliers) {
  for_form(colours, [&]<class Stored, int channels>() {
    count_colours_as<Stored, channels>(colours, bins, side, table, inliers);
  });
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(ColourKernels, add_moments, count_colours)

} // namespace maskgauge::detail
