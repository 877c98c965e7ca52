#include "masks/kernels/levels.hpp"

#include "base/element.hpp"
#include "base/kernels/words.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace maskgauge::detail {
namespace {

// The CPU's own prefetching stops at the end of a page.
constexpr Index prefetch_lead = 4096;

/// Returns use(T{}) for the element type. Booleans are read as bytes.
template <class Use> auto with_element(ElementType type, Use use) {
  const bool real = type.kind == NumberKind::floating;
  const bool sign = type.kind == NumberKind::signed_integer;
  switch (type.bytes) {
  case 1:
    return sign ? use(std::int8_t{}) : use(std::uint8_t{});
  case 2:
    return real ? use(Half{}) : sign ? use(std::int16_t{}) : use(std::uint16_t{});
  case 4:
    return real ? use(float{}) : sign ? use(std::int32_t{}) : use(std::uint32_t{});
  default:
    return real ? use(double{}) : sign ? use(std::int64_t{}) : use(std::uint64_t{});
  }
}

/// Halves are read as floats.
template <class T> auto number_at(const std::byte* values, Index index) {
  T value;
  std::memcpy(&value, values + index * Index{sizeof(T)}, sizeof(T));
  if constexpr (std::is_same_v<T, Half>) {
    return static_cast<float>(static_cast<double>(value));
  } else {
    return value;
  }
}

template <class T> bool extend_as(const std::byte* values, Index count, double* extent) {
  using Number = decltype(number_at<T>(values, 0));
  using Numbers = xsimd::batch<Number>;
  constexpr auto lanes = static_cast<Index>(Numbers::size);
  Numbers lows(number_at<T>(values, 0));
  Numbers highs = lows;
  Numbers poison(0); // Stays zero unless a value is not finite.
  const auto take = [&](const Numbers& one, const Numbers& other) {
    lows = xsimd::min(lows, xsimd::min(one, other));
    highs = xsimd::max(highs, xsimd::max(one, other));
    if constexpr (std::is_floating_point_v<Number>) {
      poison = poison | (one * Number{0}) | (other * Number{0});
    }
  };
  const auto load = [&](Index first) {
    if constexpr (std::is_same_v<T, Half>) {
      float wide[lanes];
      for (Index lane = 0; lane < lanes; ++lane) {
        wide[lane] = number_at<T>(values, first + lane);
      }
      return Numbers::load_unaligned(wide);
    } else {
      prefetch(values + first * Index{sizeof(T)}, prefetch_lead);
      return load_at<T>(values, first);
    }
  };
  if (count >= 2 * lanes) {
    for (Index index = 0; index + 2 * lanes < count; index += 2 * lanes) {
      take(load(index), load(index + lanes));
    }
    take(load(count - 2 * lanes), load(count - lanes));
  } else {
    for (Index index = 0; index < count; ++index) {
      take(Numbers(number_at<T>(values, index)), lows);
    }
  }
  Number ends[2][lanes];
  lows.store_unaligned(ends[0]);
  highs.store_unaligned(ends[1]);
  Number low = ends[0][0];
  Number high = ends[1][0];
  for (Index lane = 0; lane < lanes; ++lane) {
    low = ends[0][lane] < low ? ends[0][lane] : low;
    high = ends[1][lane] > high ? ends[1][lane] : high;
  }
  extent[0] = std::min(extent[0], static_cast<double>(low));
  extent[1] = std::max(extent[1], static_cast<double>(high));
  return xsimd::all(poison == Numbers(0));
}

bool extend(ElementType type, const std::byte* values, Index count, double* extent) {
  return count == 0 || with_element(type, [&]<class T>(T) { //
           return extend_as<T>(values, count, extent);
         });
}

template <class T, Index count, class Scale>
XSIMD_INLINE void scale_some(const std::byte* __restrict from, Scale scaled, float* __restrict to) {
#pragma GCC unroll 1
  for (Index index = 0; index < count; ++index) {
    to[index] = scaled(number_at<T>(from, index));
  }
}

template <class T, class Scale>
void scale_box(const LevelRows rows, const Box box, Scale scaled, float* out, Index stride) {
  constexpr Index group = 16;
  const Index begin = std::max<Index>(box.begin[2], 0);
  const Index count = std::min(box.end[2], rows.width) - begin;
  const Index before = begin - box.begin[2];
  for (Index y = box.begin[1]; y < box.end[1]; ++y, out += stride) {
    const std::byte* from = rows.row(std::clamp<Index>(y, 0, rows.height - 1));
    float* to = out + before;
    // The next box usually lies to the right, and its rows are too many for the CPU to foresee.
    prefetch(from, (begin + count) * Index{sizeof(T)} + 64);
    const auto scale_group = [&](Index first) {
      scale_some<T, group>(from + (begin + first) * Index{sizeof(T)}, scaled, to + first);
    };
    for (Index first = 0; first + group < count; first += group) {
      scale_group(first);
    }
    if (count >= group) {
      scale_group(count - group);
    } else {
      for (Index index = 0; index < count; ++index) {
        to[index] = scaled(number_at<T>(from, begin + index));
      }
    }
    for (Index index = 0; index < before; ++index) {
      out[index] = to[0];
    }
    for (Index index = before + count; index < box.length(2); ++index) {
      out[index] = to[count - 1];
    }
  }
}

void scale(const LevelRows& rows, const Box& box, const LevelScale& by, float* out, Index stride) {
  with_element(rows.type, [&]<class T>(T) {
    if constexpr (sizeof(T) <= 2 || std::is_same_v<T, float>) {
      const auto offset = static_cast<float>(by.offset);
      const auto divisor = static_cast<float>(by.divisor);
      const auto divided = [=](auto level) {
        return (static_cast<float>(level) - offset) / divisor;
      };
      const auto multiplied = [=, factor = 1 / divisor](auto level) {
        return (static_cast<float>(level) - offset) * factor;
      };
      by.exact&& divisor != 1 ? scale_box<T>(rows, box, divided, out, stride)
                              : scale_box<T>(rows, box, multiplied, out, stride);
    } else {
      // A sigmoid leaves many doubles just short of white, which must not round up to it.
      const auto divided = [offset = by.offset, divisor = by.divisor](T level) {
        const double share = (static_cast<double>(level) - offset) / divisor;
        return static_cast<float>(((share < 1) & (share > 1 - 0x1p-24)) ? 1 - 0x1p-24 : share);
      };
      scale_box<T>(rows, box, divided, out, stride);
    }
  });
}

/// A level as the number that elements of the type are compared with, as NumPy would.
template <class T> auto least_of(double level) {
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 2) {
    return static_cast<float>(std::ceil(std::clamp(level, -1e5, 1e5)));
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, Half>) {
    return static_cast<float>(level);
  } else {
    return level;
  }
}

void cut(const LevelRows& rows, Index y, double level, std::uint8_t* out) {
  with_element(rows.type, [&]<class T>(T) {
    const std::byte* __restrict row = rows.row(y);
    std::uint8_t* __restrict to = out;
    const auto least = least_of<T>(level);
    for (Index x = 0, width = rows.width; x < width; ++x) {
      to[x] = static_cast<decltype(least)>(number_at<T>(row, x)) >= least ? 255 : 0;
    }
  });
}

template <class T>
void rank_as(const std::byte* row, Index width, const double* levels, Index count,
             std::uint8_t* out) {
  using Least = decltype(least_of<T>(0));
  using Batch = xsimd::batch<Least>;
  constexpr auto lanes = static_cast<Index>(Batch::size);
  constexpr Index group = 4 * lanes;
  Least leasts[most_ranks];
  for (Index index = 0; index < count; ++index) {
    leasts[index] = least_of<T>(levels[index]);
  }
  for (Index next = 0; next < width; next += group) {
    const Index x = std::max<Index>(std::min(next, width - group), 0);
    alignas(64) Least values[group];
#pragma GCC unroll 1
    for (Index index = 0; index < group; ++index) {
      values[index] = static_cast<Least>(number_at<T>(row, x + index));
    }
    Batch parts[4];
    Batch ranks[4];
    auto any_above = xsimd::batch_bool<Least>(false);
    auto all_above = xsimd::batch_bool<Least>(true);
    for (Index part = 0; part < 4; ++part) {
      parts[part] = Batch::load_aligned(values + part * lanes);
      ranks[part] = 0;
      any_above = any_above | (parts[part] >= leasts[0]);
      all_above = all_above & (parts[part] >= leasts[count - 1]);
    }
    // Most pixels lie beyond all the levels.
    if (xsimd::all(all_above) || xsimd::none(any_above)) {
      std::memset(out + x, xsimd::all(all_above) ? static_cast<int>(count) : 0, group);
      continue;
    }
    for (Index index = 0; index < count; ++index) {
      for (Index part = 0; part < 4; ++part) {
        ranks[part] = xsimd::incr_if(ranks[part], parts[part] >= leasts[index]);
      }
    }
    for (Index part = 0; part < 4; ++part) {
      ranks[part].store_aligned(values + part * lanes);
    }
#pragma GCC unroll 1
    for (Index index = 0; index < group; ++index) {
      out[x + index] = static_cast<std::uint8_t>(values[index]);
    }
  }
}

void rank(const LevelRows& rows, Index y, const double* levels, Index count, std::uint8_t* out) {
  with_element(rows.type,
               [&]<class T>(T) { rank_as<T>(rows.row(y), rows.width, levels, count, out); });
}

void pack_at_least(const std::uint8_t* row, Index width, std::uint8_t level, Word* out,
                   Index step) {
  using Bytes = xsimd::batch<std::uint8_t>;
  const auto word_at = [&](Index x) {
    return word_where<std::uint8_t>([&](Index lane) {
      const Bytes bytes = Bytes::load_unaligned(row + x + lane);
      return xsimd::max(bytes, Bytes(level)) == bytes;
    });
  };
  for_each_word(width, word_at, [&](Index column, Word word) { out[column * step] = word; });
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(SoftLevelKernels, extend, scale, cut, rank, pack_at_least)

} // namespace maskgauge::detail
