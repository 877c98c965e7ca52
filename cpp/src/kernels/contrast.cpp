#include "kernels/contrast.hpp"

#include "kernels/simd.hpp"

#include <bit>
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

template <class Code> Code code_at(const std::byte* codes, Index index) {
  Code value;
  std::memcpy(&value, codes + index * Index{sizeof value}, sizeof value);
  return value;
}

// Far enough ahead for memory to answer, and near enough to stay in the first cache.
constexpr Index prefetch_lead = 2048;

void count_pairs(const std::byte* values, Index count, const std::byte* upcoming, Count* table) {
  constexpr Index line = 32;
  Index index = 0;
  for (; index + line <= count; index += line) {
    prefetch(upcoming, 2 * index + prefetch_lead);
    const std::byte* at = values + 2 * index;
    // Increments of one counter wait for each other, so flat stretches are added at once.
    if (code_at<std::uint64_t>(at, 0) == code_at<std::uint64_t>(at, 7) &&
        std::memcmp(at, at + 2, 2 * line - 2) == 0) {
      table[code_at<std::uint16_t>(at, 0)] += line;
      continue;
    }
    for (Index step = 0; step < 4; ++step) {
      for (Index part = 0; part < line; part += 4) {
        ++table[code_at<std::uint16_t>(at, part + step)];
      }
    }
  }
  for (; index < count; ++index) {
    ++table[code_at<std::uint16_t>(values, index)];
  }
}

/// Takes turns among distant parts of the input, which are less often equal than neighbours.
void count_codes(const std::int32_t* codes, Index count, Count* table) {
  constexpr Index parts = 8;
  const Index part = count / parts;
  for (Index index = 0; index < part; ++index) {
    for (Index turn = 0; turn < parts; ++turn) {
      ++table[codes[turn * part + index]];
    }
  }
  for (Index index = parts * part; index < count; ++index) {
    ++table[codes[index]];
  }
}

void count_by_parts(const std::uint8_t* colours, Index count, int channels,
                    const std::int32_t* parts, std::int32_t spare, const std::byte* upcoming,
                    Count* table) {
  const auto run = [=](auto size) {
    const auto take = [=](Index index) {
      std::int32_t code = 0;
      for (Index channel = 0; channel < size; ++channel) {
        code += parts[256 * (size - 1 - channel) + colours[index * size + channel]];
      }
      ++table[std::min(code, spare)];
    };
    constexpr Index turns = 4; // As in count_codes.
    const Index part = count / turns;
    for (Index index = 0; index < part; ++index) {
      prefetch(upcoming, index * turns * size);
      for (Index turn = 0; turn < turns; ++turn) {
        take(turn * part + index);
      }
    }
    for (Index index = turns * part; index < count; ++index) {
      take(index);
    }
  };
  channels == 3 ? run(std::integral_constant<Index, 3>{}) : run(std::integral_constant<Index, 4>{});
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

std::uint16_t bits_in_use(const std::byte* values, Index count) {
  std::uint16_t bits = 0;
  for (Index index = 0; index < count; ++index) {
    bits |= code_at<std::uint16_t>(values, index);
  }
  return bits;
}

Index list_used(const Count* first, const Count* second, Index end, std::int32_t* out) {
  using Counts = xsimd::batch<Count>;
  Index count = 0;
  for (Index begin = 0; begin < end; begin += 64) {
    std::uint64_t unused = 0;
    for (Index at = 0; at < 64; at += Index{Counts::size}) {
      const Counts either =
          Counts::load_unaligned(first + begin + at) | Counts::load_unaligned(second + begin + at);
      unused |= (either == Counts(0)).mask() << at;
    }
    for (std::uint64_t used = ~unused; used != 0; used &= used - 1) {
      out[count++] = static_cast<std::int32_t>(begin + std::countr_zero(used));
    }
  }
  return count;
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
      codes[begin + index] = ((bin < 0) | (code == spare)) ? spare : code * width + bin;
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
          prefetch(colours.upcoming, (begin + index) * channels);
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
          prefetch(colours.upcoming, (begin + index) * channels);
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

MASKGAUGE_EXPORT_KERNELS(ContrastKernels, count_bytes, count_pairs, fold_pairs, bits_in_use,
                         list_used, encode, count_codes, count_by_parts, add_moments, count_colours)

} // namespace maskgauge::detail
