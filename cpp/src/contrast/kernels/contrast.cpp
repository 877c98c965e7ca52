#include "contrast/kernels/contrast.hpp"

#include "base/kernels/simd.hpp"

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

std::uint16_t count_pairs(const std::byte* values, Index count, const std::byte* upcoming,
                          Count* table) {
  using Bytes = xsimd::batch<std::uint8_t>;
  constexpr Index line = 32;
  Bytes seen(0);
  Index index = 0;
  for (; index + line <= count; index += line) {
    prefetch(upcoming, 2 * index + prefetch_lead);
    const std::byte* at = values + 2 * index;
    for (std::size_t byte = 0; byte < 2 * line; byte += Bytes::size) {
      seen |= Bytes::load_unaligned(reinterpret_cast<const std::uint8_t*>(at) + byte);
    }
    // Increments of one counter wait for each other, so flat stretches are added at once.
    if (code_at<std::uint64_t>(at, 0) == code_at<std::uint64_t>(at, 7) &&
        std::memcmp(at, at + 2, 2 * line - 2) == 0) {
      table[code_at<std::uint16_t>(at, 0)] += line;
      continue;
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
  std::uint16_t lanes[Bytes::size / 2];
  xsimd::bitwise_cast<std::uint16_t>(seen).store_unaligned(lanes);
  std::uint16_t bits = 0;
  for (const std::uint16_t lane : lanes) {
    bits |= lane;
  }
  for (; index < count; ++index) {
    bits |= code_at<std::uint16_t>(values, index);
    ++table[code_at<std::uint16_t>(values, index)];
  }
  return bits;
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

} // namespace

MASKGAUGE_EXPORT_KERNELS(ContrastKernels, count_bytes, count_pairs, fold_pairs, list_used, encode,
                         count_codes, subtract, count_by_parts)

} // namespace maskgauge::detail
