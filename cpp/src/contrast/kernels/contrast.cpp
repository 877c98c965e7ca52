#include "contrast/kernels/contrast.hpp"

#include "base/kernels/lanes.hpp"
#include "base/kernels/words.hpp"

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

/// Counts 16-bit values, and keeps track of the bits that are set in any of them.
class ShortCounter {
public:
  XSIMD_INLINE void count(const std::byte* values, Index count, const std::byte* upcoming,
                          Count* table) {
    Index index = 0;
    for (; index + line <= count; index += line) {
      prefetch(upcoming, 2 * index + prefetch_lead);
      count_line(values + 2 * index, table);
    }
    for (; index < count; ++index) {
      bits_ |= code_at<std::uint16_t>(values, index);
      ++table[code_at<std::uint16_t>(values, index)];
    }
  }

  /// A line of values, each in the table that its bit chooses.
  XSIMD_INLINE void count_mixed(const std::byte* values, Word inside, Count* tables) {
    using Codes = xsimd::batch<std::uint32_t>;
    note_bits(values);
    std::uint16_t shorts[line];
    std::memcpy(shorts, values, sizeof shorts);
    alignas(64) std::uint32_t codes[line];
    std::copy_n(shorts, line, codes);
    for (Index lane = 0; lane < line; lane += lanes) {
      const auto is_inside =
          xsimd::batch_bool_cast<std::uint32_t>(lanes_of(inside >> lane & all_lanes));
      const Codes side = xsimd::select(is_inside, Codes(0), Codes(std::uint32_t{pair_values}));
      (Codes::load_aligned(codes + lane) + side).store_aligned(codes + lane);
    }
    // Hidden from the compiler, which would pick the codes out of the vectors one by one.
    const std::uint32_t* volatile hidden = codes;
    const std::uint32_t* stored = hidden;
#pragma GCC unroll 32
    for (Index index = 0; index < line; ++index) {
      ++tables[stored[index]];
    }
  }
  XSIMD_INLINE void count_masked(const std::byte* values, Index count, Word inside, Count* tables) {
    Index index = 0;
    for (; index + line <= count; index += line, inside >>= line) {
      const std::byte* at = values + 2 * index;
      prefetch(at, prefetch_lead);
      if (const auto own = static_cast<std::uint32_t>(inside); own == 0 || ~own == 0) {
        count_line(at, own == 0 ? tables + pair_values : tables);
      } else {
        count_mixed(at, own, tables);
      }
    }
    for (; index < count; ++index, inside >>= 1) {
      const auto value = code_at<std::uint16_t>(values, index);
      bits_ |= value;
      ++tables[value + static_cast<Index>(~inside & 1) * pair_values];
    }
  }

  [[nodiscard]] std::uint16_t bits() const {
    std::uint16_t seen[Bytes::size / 2];
    xsimd::bitwise_cast<std::uint16_t>(seen_).store_unaligned(seen);
    std::uint16_t bits = bits_;
    for (const std::uint16_t lane : seen) {
      bits |= lane;
    }
    return bits;
  }

private:
  using Bytes = xsimd::batch<std::uint8_t>;
  static constexpr Index line = 32;

  XSIMD_INLINE void note_bits(const std::byte* at) {
    for (std::size_t byte = 0; byte < 2 * line; byte += Bytes::size) {
      seen_ |= Bytes::load_unaligned(reinterpret_cast<const std::uint8_t*>(at) + byte);
    }
  }
  XSIMD_INLINE void count_line(const std::byte* at, Count* table) {
    note_bits(at);
    // Increments of one counter wait for each other, so flat stretches are added at once.
    if (code_at<std::uint64_t>(at, 0) == code_at<std::uint64_t>(at, 7) &&
        std::memcmp(at, at + 2, 2 * line - 2) == 0) {
      table[code_at<std::uint16_t>(at, 0)] += line;
      return;
    }
    // Loads are scarcer than shifts, so values come in twos.
    for (Index step = 0; step < 2; ++step) {
      for (Index part = 0; part < line / 2; part += 2) {
        const auto two = code_at<std::uint32_t>(at, part + step);
        ++table[two & 0xffff];
        ++table[two >> 16];
      }
    }
  }

  Bytes seen_ = Bytes(0);
  std::uint16_t bits_ = 0;
};

std::uint16_t count_pairs(const std::byte* values, Index count, const std::byte* upcoming,
                          Count* table) {
  ShortCounter counter;
  counter.count(values, count, upcoming, table);
  return counter.bits();
}

std::uint16_t count_shorts_by_mask(const std::byte* values, Index count, const WordRow& mask,
                                   Count* tables) {
  ShortCounter counter;
  for (Index begin = 0; begin < count; begin += word_bits) {
    const Index index = begin / word_bits - mask.column;
    const Word word = index >= 0 && index < mask.count ? mask.first[index * mask.step] : 0;
    counter.count_masked(values + 2 * begin, std::min(word_bits, count - begin), word, tables);
  }
  return counter.bits();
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

void subtract(const Count* __restrict part, Index length, Count* __restrict whole) {
  for (Index index = 0; index < length; ++index) {
    whole[index] -= part[index];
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
    constexpr Index turns = 8; // As in count_codes.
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

Index take_levels(Count* inside, Count* outside, Index length, int first_value, GreyLevel* out) {
  using Counts = xsimd::batch<Count>;
  GreyLevel* level = out;
  auto [in, beyond] = out->below;
  for (Index begin = 0; begin < length; begin += word_bits) {
    const Word unused = word_where<Count>([&](Index at) {
      const Counts either = Counts::load_unaligned(inside + begin + at) |
                            Counts::load_unaligned(outside + begin + at);
      return either == Counts(0);
    });
    if (unused == all_bits) {
      continue;
    }
    for (Word used = ~unused; used != 0; used &= used - 1) {
      const Index index = begin + std::countr_zero(used);
      level->value = static_cast<double>(first_value + index);
      in += inside[index];
      beyond += outside[index];
      (++level)->below = {in, beyond};
    }
    for (Index at = 0; at < word_bits; at += Index{Counts::size}) {
      Counts(0).store_unaligned(inside + begin + at);
      Counts(0).store_unaligned(outside + begin + at);
    }
  }
  return level - out;
}

void encode(const double* values, Index count, const EqualBins& bins, std::int32_t spare,
            std::int32_t* __restrict codes) {
  constexpr auto step = static_cast<Index>(Doubles::size);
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
    for (; index + step <= length; index += step) {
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

} // namespace

MASKGAUGE_EXPORT_KERNELS(ContrastKernels, count_bytes, count_pairs, count_shorts_by_mask,
                         fold_pairs, take_levels, encode, count_codes, subtract, count_by_parts)

} // namespace maskgauge::detail
