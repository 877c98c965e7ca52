#include "kernels/contrast.hpp"

#include "kernels/simd.hpp"

#include <cstring>

namespace maskgauge::detail {
namespace {

void count_bytes(const std::uint8_t* values, Index count, Count* stripes) {
  Index index = 0;
  for (; index + byte_stripes <= count; index += byte_stripes) {
    for (Index stripe = 0; stripe < byte_stripes; ++stripe) {
      ++stripes[stripe * stripe_length + values[index + stripe]];
    }
  }
  for (; index < count; ++index) {
    ++stripes[values[index]];
  }
}

/// Takes turns among distant parts of the input, which are less often equal than neighbours.
template <class Code> void count_apart(const std::byte* codes, Index count, Count* table) {
  const auto code = [codes](Index index) {
    Code value;
    std::memcpy(&value, codes + index * Index{sizeof value}, sizeof value);
    return value;
  };
  constexpr Index parts = 8;
  const Index part = count / parts;
  for (Index index = 0; index < part; ++index) {
    for (Index turn = 0; turn < parts; ++turn) {
      ++table[code(turn * part + index)];
    }
  }
  for (Index index = parts * part; index < count; ++index) {
    ++table[code(index)];
  }
}

void count_codes(const std::int32_t* codes, Index count, Count* table) {
  count_apart<std::uint32_t>(reinterpret_cast<const std::byte*>(codes), count, table);
}

void fold_pairs(Count* __restrict table, Count* __restrict stripes) {
  for (Index high = 0; high < 256; ++high) {
    Count total = 0;
    for (Index low = 0; low < 256; ++low) {
      total += table[high * 256 + low];
      stripes[low] += table[high * 256 + low];
    }
    if (total != 0) {
      stripes[high] += total;
      std::memset(table + high * 256, 0, 256 * sizeof(Count));
    }
  }
}

Index next_used(const Count* first, const Count* second, Index begin) {
  using Counts = xsimd::batch<Count>;
  constexpr Index block = 64;
  const auto block_is_empty = [&] {
    Counts used(0);
    for (Index at = begin; at < begin + block; at += Index{Counts::size}) {
      used |= Counts::load_unaligned(first + at) | Counts::load_unaligned(second + at);
    }
    return xsimd::all(used == Counts(0));
  };
  while (begin < pair_values && (first[begin] | second[begin]) == 0) {
    begin += begin % block == 0 && block_is_empty() ? block : 1;
  }
  return begin;
}

void encode(const double* values, Index count, const EqualBins& bins, std::int32_t spare,
            std::int32_t* __restrict codes) {
  using Doubles = xsimd::batch<double>;
  constexpr auto lanes = static_cast<Index>(Doubles::size);
  constexpr Index block = 256;
  const EqualBins to = bins;
  const auto place = [&](const Doubles& value) {
    const Doubles bin = xsimd::min((value * to.shrink - to.start) * to.scale,
                                   Doubles(static_cast<double>(to.bins - 1)));
    return xsimd::select((value >= Doubles(to.low)) & (value <= Doubles(to.high)), bin,
                         Doubles(-1.0));
  };
  const auto width = static_cast<std::int32_t>(to.bins);
  for (Index begin = 0; begin < count; begin += block) {
    const Index length = std::min(block, count - begin);
    alignas(64) double places[block];
    Index index = 0;
    for (; index + lanes <= length; index += lanes) {
      place(Doubles::load_unaligned(values + begin + index)).store_aligned(places + index);
    }
    for (; index < length; ++index) {
      places[index] = place(Doubles(values[begin + index])).get(0);
    }
    for (index = 0; index < length; ++index) {
      const auto bin = static_cast<std::int32_t>(places[index]);
      const std::int32_t code = codes[begin + index];
      codes[begin + index] = (bin < 0) | (code == spare) ? spare : code * width + bin;
    }
  }
}

// Colours are taken in blocks. Sums run in a fixed number of lanes, so that they round the same on
// every instruction set; within a block, floats hold the sums of bytes and their products exactly.
constexpr Index colour_block = 1024;
template <class Real> constexpr Index sum_lanes = 64 / sizeof(Real);

template <class Real, int channels> struct Block {
  using Reals = xsimd::batch<Real>;
  struct Colour {
    Reals channel[channels];
  };
  static constexpr auto lanes = static_cast<Index>(Reals::size);

  /// Takes the colours from `begin` on, padded with zeros to whole lanes.
  Block(const Colours& colours, Index begin)
      : count(std::min(colour_block, colours.count - begin)),
        padded((count + sum_lanes<Real> - 1) / sum_lanes<Real> * sum_lanes<Real>) {
    for (int channel = 0; channel < channels; ++channel) {
      std::memset(planes[channel] + padded - sum_lanes<Real>, 0, 64);
    }
    if constexpr (std::is_same_v<Real, float>) {
      const std::uint8_t* __restrict bytes = colours.bytes + begin * channels;
      for (Index index = 0, end = count; index < end; ++index) {
        for (int channel = 0; channel < channels; ++channel) {
          planes[channel][index] = bytes[index * channels + channel];
        }
      }
    } else {
      for (int channel = 0; channel < channels; ++channel) {
        std::memcpy(planes[channel], colours.planes + channel * colours.plane_step + begin,
                    static_cast<std::size_t>(count) * sizeof(Real));
      }
    }
  }

  [[nodiscard]] Colour at(Index index) const {
    Colour colour;
    for (int channel = 0; channel < channels; ++channel) {
      colour.channel[channel] = Reals::load_aligned(planes[channel] + index);
      if constexpr (std::is_same_v<Real, double>) { // So that sums of squares stay finite.
        colour.channel[channel] = xsimd::clip(colour.channel[channel], Reals(-1e140), Reals(1e140));
      }
    }
    return colour;
  }
  /// The lanes from `index` on that are not padding.
  [[nodiscard]] auto real(Index index) const {
    alignas(64) static constexpr Real ramp[16]{0, 1, 2,  3,  4,  5,  6,  7,
                                               8, 9, 10, 11, 12, 13, 14, 15};
    return Reals::load_aligned(ramp) < Reals(static_cast<Real>(count - index));
  }

  Index count;
  Index padded;
  alignas(64) Real planes[channels][colour_block];
};

template <class Real, int channels> struct Cloud {
  using Reals = xsimd::batch<Real>;
  using Colour = typename Block<Real, channels>::Colour;

  explicit Cloud(const Whitening& whitening, double scale = 1) {
    for (int row = 0; row < channels; ++row) {
      mean[row] = static_cast<Real>(whitening.mean[row]);
      for (int column = 0; column <= row; ++column) {
        rows[row][column] = static_cast<Real>(whitening.rows[row][column] * scale);
      }
    }
  }
  [[nodiscard]] Reals whitened(const Colour& colour, int row) const {
    Reals sum = (colour.channel[0] - mean[0]) * rows[row][0];
    for (int column = 1; column <= row; ++column) {
      sum += (colour.channel[column] - mean[column]) * rows[row][column];
    }
    return sum;
  }
  [[nodiscard]] Reals squared_length(const Colour& colour) const {
    Reals sum = whitened(colour, 0) * whitened(colour, 0);
    for (int row = 1; row < channels; ++row) {
      sum += whitened(colour, row) * whitened(colour, row);
    }
    return sum;
  }

  Real mean[channels];
  Real rows[channels][channels];
};

/// Adds the lanes to a total one by one.
template <class Real> void add_lanes(const xsimd::batch<Real>& sums, double& total) {
  alignas(64) Real lanes[xsimd::batch<Real>::size];
  sums.store_aligned(lanes);
  for (const Real lane : lanes) {
    total += lane;
  }
}

/// Clamps to [0, top], and takes NaN to 0.
template <class Reals> Reals floor_within(const Reals& value, const Reals& top) {
  return xsimd::floor(xsimd::select(value > Reals(0), xsimd::min(value, top), Reals(0)));
}

template <class Real, int channels> struct ColourKernels {
  using Reals = xsimd::batch<Real>;
  using Pixels = Block<Real, channels>;

  static void add_moments(const Colours& colours, const Whitening& whitening, bool trim,
                          Moments& moments) {
    const Cloud<Real, channels> cloud(whitening);
    for (Index begin = 0; begin < colours.count; begin += colour_block) {
      const Pixels block(colours, begin);
      for (Index lane = 0; lane < sum_lanes<Real>; lane += Pixels::lanes) {
        Reals count(0);
        Reals sums[channels]{};
        Reals products[channels][channels]{};
        for (Index index = lane; index < block.padded; index += sum_lanes<Real>) {
          auto colour = block.at(index);
          auto kept = block.real(index);
          if (trim) {
            kept = kept & (cloud.squared_length(colour) <= Reals(Real{outlier_square}));
          }
          count += xsimd::select(kept, Reals(1), Reals(0));
          for (int row = 0; row < channels; ++row) {
            Reals& value = colour.channel[row];
            value = xsimd::select(kept, value - cloud.mean[row], Reals(0));
            sums[row] += value;
            for (int column = 0; column <= row; ++column) {
              products[row][column] += value * colour.channel[column];
            }
          }
        }
        add_lanes(count, moments.count);
        for (int row = 0; row < channels; ++row) {
          add_lanes(sums[row], moments.sums[row]);
          for (int column = 0; column <= row; ++column) {
            add_lanes(products[row][column], moments.products[row][column]);
          }
        }
      }
    }
  }

  static void count_colours(const Colours& colours, const ColourBins& bins, int side, Count* table,
                            double* inliers) {
    const Cloud<Real, channels> inside(bins.sides[0]);
    const Cloud<Real, channels> outside(bins.sides[1]);
    const Cloud<Real, channels> both(bins.both, bins.cuts / 4.0); // The cells span two deviations.
    const auto cuts = static_cast<Real>(bins.cuts);
    const auto slices = static_cast<Real>(bins.slices);
    const auto slope = static_cast<Real>(0.5 / bins.slice_width);
    const auto offset = static_cast<Real>(
        (bins.sides[1].log_volume - bins.sides[0].log_volume) * slope + slices / 2);
    for (Index begin = 0; begin < colours.count; begin += colour_block) {
      const Pixels block(colours, begin);
      alignas(64) Real places[colour_block];
      for (Index lane = 0; lane < sum_lanes<Real>; lane += Pixels::lanes) {
        Reals count(0);
        Reals squares(0);
        for (Index index = lane; index < block.padded; index += sum_lanes<Real>) {
          const auto colour = block.at(index);
          const Reals to_inside = inside.squared_length(colour);
          const Reals to_outside = outside.squared_length(colour);
          Reals place = floor_within((to_outside - to_inside) * slope + offset, Reals(slices - 1));
          for (int row = 0; row < 3; ++row) {
            place =
                place * cuts + floor_within(both.whitened(colour, row) + cuts / 2, Reals(cuts - 1));
          }
          place.store_aligned(places + index);
          const Reals own = side == 0 ? to_inside : to_outside;
          const auto kept = block.real(index) & (own <= Reals(Real{outlier_square}));
          count += xsimd::select(kept, Reals(1), Reals(0));
          squares += xsimd::select(kept, own, Reals(0));
        }
        add_lanes(count, inliers[0]);
        add_lanes(squares, inliers[1]);
      }
      std::int32_t codes[colour_block];
      for (Index index = 0; index < block.count; ++index) {
        codes[index] = static_cast<std::int32_t>(places[index]);
      }
      count_codes(codes, block.count, table);
    }
  }
};

template <class Run> void with_colour_kernels(const Colours& colours, Run run) {
  if (colours.bytes != nullptr) {
    colours.channels == 3 ? run(ColourKernels<float, 3>{}) : run(ColourKernels<float, 4>{});
  } else {
    colours.channels == 3 ? run(ColourKernels<double, 3>{}) : run(ColourKernels<double, 4>{});
  }
}

void add_moments(const Colours& colours, const Whitening& cloud, bool trim, Moments& moments) {
  with_colour_kernels(colours, [&](auto set) { set.add_moments(colours, cloud, trim, moments); });
}

void count_colours(const Colours& colours, const ColourBins& bins, int side, Count* table,
                   double* inliers) {
  with_colour_kernels(colours,
                      [&](auto set) { set.count_colours(colours, bins, side, table, inliers); });
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(ContrastKernels, count_bytes, count_apart<std::uint16_t>, fold_pairs,
                         next_used, encode, count_codes, add_moments, count_colours)

} // namespace maskgauge::detail
