#include "contrast/kernels/contrast_colour.hpp"

#include "base/kernels/simd.hpp"

#include <bit>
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
    Index index = 0;
    if constexpr (sizeof(Stored) == 1 && std::endian::native == std::endian::little) {
      index = take_by_fours(from + begin * channels);
    }
    for (const Index end = count; index < end; ++index) {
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

  /// Takes most byte colours, out of order, and returns how many. Words are quicker to sort into
  /// planes than bytes.
  Index take_by_fours(const std::uint8_t* __restrict bytes) {
    const Index fours = count / 64 * 16;
    alignas(64) std::int32_t words[channels][colour_block / 4];
    for (Index four = 0; four < fours; ++four) {
      for (int word = 0; word < channels; ++word) {
        std::int32_t value = 0;
        std::memcpy(&value, bytes + 4 * (four * channels + word), 4);
        words[word][four] = value;
      }
    }
    for (Index first = 0; first < fours; first += lanes) {
      for (int byte = 0; byte < 4 * channels; ++byte) {
        const auto four = xsimd::batch<std::int32_t>::load_aligned(words[byte / 4] + first);
        xsimd::to_float((four >> (byte % 4 * 8)) & 255)
            .store_aligned(planes[byte % channels] + byte / channels * fours + first);
      }
    }
    return 4 * fours;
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
  void add(Index lane, const xsimd::batch<Real> sums) {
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

/// Calls visit(row, column) over a lower triangle, with no loop to keep the sums out of registers.
template <int size, int row = 0, int column = 0, class Visit> void for_triangle(Visit visit) {
  if constexpr (row < size) {
    visit(row, column);
    for_triangle<size, row + (column == row), (column + 1) % (row + 1)>(visit);
  }
}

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
      Reals sums[channels];
      Reals products[channels][channels];
      for_triangle<channels>([&](int row, int column) { sums[row] = products[row][column] = 0; });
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
        for_triangle<channels>([&](int row, int column) {
          products[row][column] += colour[row] * colour[column];
          if (column == 0) {
            sums[row] += colour[row];
          }
        });
      }
      all_count.add(lane, count);
      for_triangle<channels>([&](int row, int column) {
        all_products[row][column].add(lane, products[row][column]);
        if (column == 0) {
          all_sums[row].add(lane, sums[row]);
        }
      });
    }
  }
  moments.count += trim ? all_count.sum() : static_cast<double>(colours.count);
  for_triangle<channels>([&](int row, int column) {
    moments.products[row][column] += all_products[row][column].sum();
    if (column == 0) {
      moments.sums[row] += all_sums[row].sum();
    }
  });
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
  const float steps[4]{colour_stripes * cuts * cuts * cuts, colour_stripes * cuts * cuts,
                       colour_stripes * cuts, colour_stripes};
  Totals<float> all_count;
  Totals<float> all_squares;
  for (Index begin = 0; begin < colours.count; begin += colour_block) {
    const Block<Stored, float, channels> block(colours, begin, coordinates);
    alignas(64) float ratios[colour_block];
    for (Index lane = 0; lane < sum_lanes<float>; lane += block.lanes) {
      Floats count(0);
      Floats squares(0);
      for (Index index = lane; index < block.padded; index += sum_lanes<float>) {
        prefetch(colours.upcoming, (begin + index) * channels * Index{sizeof(Stored)});
        Floats colour[channels];
        block.load(index, colour);
        const Floats to_inside = inside.squared_length(colour);
        const Floats to_outside = outside.squared_length(colour);
        ((to_outside - to_inside) * slope + offset).store_aligned(ratios + index);
        const Floats own = side == 0 ? to_inside : to_outside;
        const auto kept = block.real(index) & (own <= float{outlier_square});
        count += xsimd::select(kept, Floats(1), Floats(0));
        squares += xsimd::select(kept, own, Floats(0));
      }
      all_count.add(lane, count);
      all_squares.add(lane, squares);
    }
    // A loop of its own: in one, the chain of steps is too long for the CPU to overlap.
    alignas(64) std::int32_t codes[colour_block];
    for (Index index = 0; index < block.padded; index += block.lanes) {
      Floats place = floor_below(Floats::load_aligned(ratios + index), slices) * steps[0];
      if (cuts > 1) {
        Floats colour[channels];
        block.load(index, colour);
        const auto part = [&](int row) {
          return floor_below(both.whitened(colour, row) + cuts / 2, cuts) * steps[row + 1];
        };
        place = (place + part(0)) + (part(1) + part(2));
      }
      xsimd::to_int(place).store_aligned(codes + index);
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
