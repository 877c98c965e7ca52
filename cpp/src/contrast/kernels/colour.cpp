#include "contrast/kernels/colour.hpp"

#include "base/kernels/lanes.hpp"

#include <bit>
#include <cstring>
#include <functional>

namespace maskgauge::detail {
namespace {

using Integers = xsimd::batch<std::int32_t>;

// Colours are taken in blocks, which are padded with zeros to whole groups of four vectors.
constexpr Index block_length = 1024;
constexpr Index widest_group = 64;

/// Byte colours as words of four bytes, which are quicker to sort than bytes. A group's colours
/// come out of order, but the last is last.
template <int channels> struct ByteBlock {
  void take(const Colours& colours, Index begin, Index count, Index padded) {
    const auto* bytes = static_cast<const std::uint8_t*>(colours.values) + begin * channels;
    const Index whole = count / widest_group * widest_group;
    sort_words(bytes, 0, whole);
    if (whole < padded) {
      std::uint8_t rest[widest_group * channels]{};
      std::memcpy(rest, bytes + whole * channels,
                  static_cast<std::size_t>((count - whole) * channels));
      sort_words(rest, whole, widest_group);
    }
  }
  void sort_words(const std::uint8_t* __restrict bytes, Index first, Index count) {
    for (Index four = 0; four < count / 4; ++four) {
      for (int word = 0; word < channels; ++word) {
        std::int32_t value = 0;
        std::memcpy(&value, bytes + 4 * (four * channels + word), 4);
        words[word][first / 4 + four] = value;
      }
    }
  }
  [[nodiscard]] XSIMD_INLINE Integers load(Index group, int part, int channel) const {
    const int byte = part * channels + channel;
    const int place = std::endian::native == std::endian::little ? byte % 4 : 3 - byte % 4;
    return (Integers::load_aligned(words[byte / 4] + group / 4) >> (8 * place)) & 255;
  }

  alignas(64) std::int32_t words[channels][block_length / 4];
};

/// Other colours as a plane of floats for each channel.
template <class Stored, int channels> struct FloatBlock {
  explicit FloatBlock(const ColourUnits& given) : units(given) {}

  void take(const Colours& colours, Index begin, Index count, Index padded) {
    const auto* __restrict from = static_cast<const Stored*>(colours.values);
    const Index step = colours.plane_step;
    const ColourUnits in = units;
    for (int channel = 0; channel < channels; ++channel) {
      std::memset(planes[channel] + padded - widest_group, 0, widest_group * sizeof(float));
    }
    for (Index index = 0; index < count; ++index) {
      for (int channel = 0; channel < channels; ++channel) {
        const Stored value =
            from[std::is_same_v<Stored, double> ? channel * step + begin + index
                                                : (begin + index) * channels + channel];
        if constexpr (std::is_integral_v<Stored>) {
          planes[channel][index] = value;
        } else {
          constexpr auto limit = static_cast<Stored>(ColourUnits::limit);
          const Stored own =
              (value - static_cast<Stored>(in.origin[channel])) * static_cast<Stored>(in.unit);
          const Stored capped = own < limit ? own : limit;
          planes[channel][index] = static_cast<float>(capped > -limit ? capped : -limit);
        }
      }
    }
  }
  [[nodiscard]] XSIMD_INLINE Floats load(Index group, int part, int channel) const {
    return Floats::load_aligned(planes[channel] + group + part * lanes);
  }

  ColourUnits units;
  // Planes a whole page apart would be mistaken for each other by the CPU's store buffer.
  alignas(64) float planes[channels][block_length + 80];
};

/// Counts the codes that finish(start(channels)) gives for vectors of colours. One block's are
/// counted while the next one's are computed, since the two use different parts of the CPU. Several
/// vectors are started before one is finished, so that each step has others to overlap with.
template <int channels, class Block, class Start, class Finish>
XSIMD_INLINE void count_blocks(const Colours& colours, Index pixel_bytes, Block& block, Start start,
                               Finish finish, Count* table) {
  using Channel = decltype(block.load(0, 0, 0));
  const auto count_codes = compiled_kernels<ContrastKernels, Level::MASKGAUGE_LEVEL>().count_codes;
  // Distant colours take turns, as they are less often equal than neighbours.
  constexpr Index apart = block_length / lanes;
  alignas(64) std::int32_t codes[2][block_length + 80];
  for (Index begin = 0; begin < colours.count; begin += block_length) {
    const Index count = std::min(block_length, colours.count - begin);
    const Index padded = (count + widest_group - 1) / widest_group * widest_group;
    std::int32_t* own = codes[begin / block_length % 2];
    const std::int32_t* earlier = codes[1 - begin / block_length % 2];
    const bool overlaps = begin > 0 && padded == block_length;
    block.take(colours, begin, count, padded);
    for (Index group = 0; group < padded; group += 4 * lanes) {
      for (Index line = 0; line < 4 * lanes * pixel_bytes; line += 64) {
        prefetch(colours.upcoming, (begin + block_length + group) * pixel_bytes + line);
      }
      std::invoke_result_t<Start, Channel*> started[4];
#pragma GCC unroll 4
      for (int part = 0; part < 4; ++part) {
        Channel colour[channels];
        for (int channel = 0; channel < channels; ++channel) {
          colour[channel] = block.load(group, part, channel);
        }
        started[part] = start(colour);
      }
#pragma GCC unroll 4
      for (int part = 0; part < 4; ++part) {
        finish(started[part]).store_aligned(own + group + part * lanes);
        for (Index turn = 0; overlaps && turn < lanes; ++turn) {
          ++table[earlier[turn * apart + group / lanes + part]];
        }
      }
    }
    if (begin > 0 && !overlaps) {
      count_codes(earlier, block_length, table);
    }
    if (begin + count == colours.count) {
      count_codes(own, padded, table);
      table[own[padded - 1]] -= static_cast<Count>(padded - count);
    }
  }
}

/// Even NaN, from a racing writer, cannot lead outside the table.
XSIMD_INLINE Integers whole_below(const Floats& value, int end) {
  return xsimd::max(xsimd::to_int(xsimd::min(value, Floats(static_cast<float>(end - 1)))),
                    Integers(0));
}

/// Colours whose slice is yet to be found.
template <int channels> struct Placed {
  Floats places[channels - 1];
  Integers code;
};

template <int channels, class Values>
XSIMD_INLINE Placed<channels> placed(Values* values, const ColourCells& cells) {
  to_colour_axes<channels>(values);
  Floats colour[channels];
  for (int channel = 0; channel < channels; ++channel) {
    colour[channel] = xsimd::batch_cast<float>(values[channel]);
  }
  Placed<channels> out;
  auto& [places, code] = out;
  for (int axis = 0; axis < channels - 1; ++axis) {
    places[axis] = cells.place_constants[axis];
    for (int other = 0; other <= axis + 1; ++other) {
      places[axis] += colour[other] * cells.place_weights[axis][other];
    }
  }
  // The brightness of bytes is within the levels by its nature.
  code = std::is_same_v<Values, Integers>
             ? xsimd::to_int(colour[0] * cells.level_weight)
             : whole_below(colour[0] * cells.level_weight + cells.level_constant, cells.levels);
  return out;
}

template <int channels>
XSIMD_INLINE Integers cell_codes(const Placed<channels>& colours, const ColourCells& cells) {
  const Floats* places = colours.places;
  Floats slice(cells.slice_constant);
  for (int axis = 0; axis < channels - 1; ++axis) {
    Floats factor(cells.slice_linear[axis]);
    for (int other = 0; other <= axis; ++other) {
      factor += places[other] * cells.slice_products[axis][other];
    }
    slice += factor * places[axis];
  }
  Integers code = colours.code + whole_below(places[0], cells.cuts) * (cells.cuts * cells.levels);
  if constexpr (channels > 2) {
    code += whole_below(places[1], cells.cuts) * cells.levels;
  }
  return code + whole_below(slice, cells.slices) * (cells.cuts * cells.cuts * cells.levels);
}

template <class Stored, int channels>
void count_as(const Colours& colours, const ColourUnits& units, const ColourCells cells,
              Count* table) {
  const auto start = [&](auto* colour) { return placed<channels>(colour, cells); };
  const auto finish = [&](const Placed<channels>& colour) { return cell_codes(colour, cells); };
  if constexpr (sizeof(Stored) == 1) {
    ByteBlock<channels> block;
    count_blocks<channels>(colours, channels, block, start, finish, table);
  } else {
    FloatBlock<Stored, channels> block(units);
    count_blocks<channels>(colours, channels * Index{sizeof(Stored)}, block, start, finish, table);
  }
}

void count_colours(const Colours& colours, const ColourUnits& units, const ColourCells& cells,
                   Count* table) {
  const auto as = [&]<class Stored>(Stored) {
    (colours.channels == 3 ? count_as<Stored, 3> : count_as<Stored, 4>)(colours, units, cells,
                                                                        table);
  };
  colours.channels == 2                   ? count_as<double, 2>(colours, units, cells, table)
  : colours.form == Colours::Form::bytes  ? as(std::uint8_t{})
  : colours.form == Colours::Form::shorts ? as(std::uint16_t{})
  : colours.form == Colours::Form::floats ? as(float{})
                                          : as(double{});
}

template <int channels> void count_cubes_as(const Colours& colours, int bins, Count* table) {
  const auto code_of = [bins](const Integers* colour) {
    Integers code = (colour[0] * bins) >> 8;
    for (int channel = 1; channel < channels; ++channel) {
      code = code * bins + ((colour[channel] * bins) >> 8);
    }
    return code;
  };
  ByteBlock<channels> block;
  count_blocks<channels>(colours, channels, block, code_of, std::identity{}, table);
}

void count_cubes(const Colours& colours, int bins, Count* table) {
  (colours.channels == 3 ? count_cubes_as<3> : count_cubes_as<4>)(colours, bins, table);
}

void fit_gaussian(const Colour* colours, Index count, Gaussian& fit, Colour& most) {
  // A colour's channels share a vector, so the sums keep their order with any instruction set.
  constexpr std::size_t width = std::min<std::size_t>(Doubles::size, most_channels);
  using Channels = xsimd::make_sized_batch_t<double, width>;
  const Channels weight(1 / static_cast<double>(std::max<Index>(count, 1)));
  for (std::size_t first = 0; first < most_channels; first += width) {
    Channels sum(0);
    for (Index index = 0; index < count; ++index) {
      sum += Channels::load_unaligned(&colours[index][first]);
    }
    (sum * weight).store_unaligned(&fit.mean[first]);
  }
  const Colour mean = fit.mean;
  for (std::size_t first = 0; first < most_channels; first += width) {
    Channels sums[most_channels] = {0, 0, 0, 0};
    Channels greatest(0);
    for (Index index = 0; index < count; ++index) {
      const Channels gaps =
          Channels::load_unaligned(&colours[index][first]) - Channels::load_unaligned(&mean[first]);
      for (std::size_t row = 0; row < most_channels; ++row) {
        sums[row] += (Channels(colours[index][row]) - mean[row]) * gaps;
      }
      greatest = xsimd::max(greatest, gaps * gaps);
    }
    for (std::size_t row = 0; row < most_channels; ++row) {
      (sums[row] * weight).store_unaligned(&fit.covariance[row][first]);
    }
    greatest.store_unaligned(&most[first]);
  }
}

Count add_up(const Count* __restrict counts, Index length, Count* __restrict sums) {
  Count sum = 0;
  for (Index index = 0; index < length; ++index) {
    sum += counts[index];
    sums[index] += counts[index];
  }
  return sum;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(ColourKernels, count_colours, count_cubes, fit_gaussian, add_up)

} // namespace maskgauge::detail
