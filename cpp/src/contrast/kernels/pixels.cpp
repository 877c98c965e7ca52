#include "contrast/kernels/pixels.hpp"

#include "base/element.hpp"
#include "base/kernels/simd.hpp"
#include "base/kernels/strided.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace {

// A word with more edges than this, or with few pixels, is quicker to copy pixel by pixel than run
// by run.
constexpr int most_edges = 4;
constexpr int most_single_pixels = 8;
// The CPU's own prefetching stops at the end of a page.
constexpr Index prefetch_lead = 4096;

/// For pixels whose channels are adjacent. `size` is their size in bytes.
template <std::size_t size>
std::byte* gather_whole(const PixelRow& row, const WordRow& chosen, std::byte* out) {
  const std::byte* first = row.first;
  const Index stride = row.stride;
  const bool dense = stride == Index{size};
  // Listed first, so that sparse speckle does not cost a mispredicted branch for each word.
  Word used = 0;
  Word full = 0;
  for (Index index = 0; index < chosen.count; ++index) {
    used |= Word{chosen.first[index * chosen.step] != 0} << index;
  }
  for (Index index = 0; !dense && index < chosen.count; ++index) {
    full |= Word{chosen.first[index * chosen.step] == all_bits} << index;
  }
  for (; used != 0; used &= used - 1) {
    const Index index = std::countr_zero(used);
    Word word = chosen.first[index * chosen.step];
    const std::byte* pixels = first + (chosen.column + index) * word_bits * stride;
    if (dense && word == all_bits) {
      for (Index line = 0; line < Index{size}; ++line) {
        prefetch(pixels, prefetch_lead + 64 * line);
      }
      std::memcpy(out, pixels, size * word_bits);
      out += size * word_bits;
    } else if (word == all_bits) {
      const int words = std::countr_one(full >> index);
      copy_strided<size>(pixels, stride, words * word_bits, out);
      out += size * word_bits * static_cast<std::size_t>(words);
      used &= ~bit_range(index + 1, index + words);
    } else if (dense && std::popcount(word) > most_single_pixels &&
               std::popcount(word ^ (word << 1)) <= most_edges) {
      while (word != 0) {
        const int begin = std::countr_zero(word);
        const std::size_t bytes = size * static_cast<std::size_t>(std::countr_one(word >> begin));
        std::memcpy(out, pixels + begin * stride, bytes);
        out += bytes;
        word &= word + (Word{1} << begin);
      }
    } else {
      for (; word != 0; word &= word - 1) {
        std::memcpy(out, pixels + std::countr_zero(word) * stride, size);
        out += size;
      }
    }
  }
  return out;
}

/// For channels in any layout. `size` is that of one element.
template <std::size_t size>
std::byte* gather_channels(const PixelRow& row, const WordRow& chosen, std::byte* out) {
  const PixelRow from = row; // A copy, which writing bytes cannot alias.
  for (Index index = 0; index < chosen.count; ++index) {
    const Index x = (chosen.column + index) * word_bits;
    for (Word word = chosen.first[index * chosen.step]; word != 0; word &= word - 1) {
      const std::byte* pixel = from.first + (x + std::countr_zero(word)) * from.stride;
      for (int channel = 0; channel < from.channels; ++channel) {
        std::memcpy(out, pixel + channel * from.channel_stride, size);
        out += size;
      }
    }
  }
  return out;
}

template <std::size_t size>
std::byte* gather_sized(const PixelRow& row, const WordRow& chosen, std::byte* out) {
  if (row.channels == 1) {
    return gather_whole<size>(row, chosen, out);
  }
  if (row.channels == 2 || row.channel_stride != Index{size}) {
    return gather_channels<size>(row, chosen, out);
  }
  return row.channels == 3 ? gather_whole<3 * size>(row, chosen, out)
                           : gather_whole<4 * size>(row, chosen, out);
}

std::byte* gather(const PixelRow& row, const WordRow& chosen, std::byte* out) {
  switch (row.element_bytes) {
  case 1:
    return gather_sized<1>(row, chosen, out);
  case 2:
    return gather_sized<2>(row, chosen, out);
  case 4:
    return gather_sized<4>(row, chosen, out);
  default:
    return gather_sized<8>(row, chosen, out);
  }
}

template <class T, Index channels>
bool is_grey_as(const std::byte* pixels, Index count, const std::byte* example) {
  const auto element = [](const std::byte* first, Index index) {
    T value = 0;
    std::memcpy(&value, first + index * Index{sizeof(T)}, sizeof(T));
    return value;
  };
  const T alpha = element(example, channels - 1);
  T differences = 0;
  for (Index first = 0; first < count * channels; first += channels) {
    if constexpr (channels >= 3) {
      differences |= element(pixels, first) ^ element(pixels, first + 1);
      differences |= element(pixels, first) ^ element(pixels, first + 2);
    }
    if constexpr (channels != 3) {
      differences |= element(pixels, first + channels - 1) ^ alpha;
    }
  }
  return differences == 0;
}

bool is_grey(const PixelRow& row, const std::byte* pixels, Index count, const std::byte* example) {
  const auto as = [&]<class T>(T /*type*/) {
    return (row.channels == 2   ? is_grey_as<T, 2>
            : row.channels == 3 ? is_grey_as<T, 3>
                                : is_grey_as<T, 4>)(pixels, count, example);
  };
  return row.element_bytes == 1   ? as(std::uint8_t{})
         : row.element_bytes == 2 ? as(std::uint16_t{})
         : row.element_bytes == 4 ? as(std::uint32_t{})
                                  : as(std::uint64_t{});
}

template <class T>
void widen_as(const std::byte* first, Index stride, Index count, double* __restrict out) {
  const auto convert = [&](auto step) {
    for (Index index = 0; index < count; ++index) {
      T value;
      std::memcpy(&value, first + index * step, sizeof value);
      out[index] = static_cast<double>(value);
    }
  };
  with_known_stride<sizeof(T), 1, 3>(stride, convert);
}

void widen(ElementType type, const std::byte* first, Index stride, Index count, double* out) {
  const bool real = type.kind == NumberKind::floating;
  const bool sign = type.kind == NumberKind::signed_integer;
  const auto convert = type.bytes == 1   ? (sign ? widen_as<std::int8_t> : widen_as<std::uint8_t>)
                       : type.bytes == 2 ? (real   ? widen_as<Half>
                                            : sign ? widen_as<std::int16_t>
                                                   : widen_as<std::uint16_t>)
                       : type.bytes == 4 ? (real   ? widen_as<float>
                                            : sign ? widen_as<std::int32_t>
                                                   : widen_as<std::uint32_t>)
                       : real            ? widen_as<double>
                       : sign            ? widen_as<std::int64_t>
                                         : widen_as<std::uint64_t>;
  convert(first, stride, count, out);
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(PixelKernels, gather, is_grey, widen)

} // namespace maskgauge::detail
