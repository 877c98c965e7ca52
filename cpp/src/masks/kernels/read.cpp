#include "masks/kernels/read.hpp"

#include "base/kernels/strided.hpp"
#include "base/kernels/words.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace {

/// Up to 64 elements, of which those from `skipped` on make up one word.
template <class T> struct Chunk {
  using Batch = xsimd::batch<T>;
  const std::byte* data;
  int skipped;
  Word within;

  template <class Test> [[nodiscard]] XSIMD_INLINE Word where(Test test) const {
    return word_where<T>([&](Index lane) { return test(load_at<T>(data, lane)); }) >> skipped;
  }
  [[nodiscard]] Word equal(Word value, Word significant = all_bits) const {
    const Batch wanted(static_cast<T>(value));
    const Batch kept(static_cast<T>(significant));
    return within & where([&](const Batch& elements) { return (elements & kept) == wanted; });
  }
  [[nodiscard]] Word non_zero(Word significant) const {
    return within ^ equal(0, sizeof(T) == 1 ? all_bits : significant);
  }
  /// The element at the lowest set bit.
  [[nodiscard]] Word first_of(Word bits) const {
    T value = 0;
    const int position = skipped + std::countr_zero(bits);
    std::memcpy(&value, data + static_cast<std::size_t>(position) * sizeof(T), sizeof(T));
    return value;
  }
};

/// Calls visit(y, column, chunk) until it returns false, and returns the row it stopped in.
template <class T, class Visit> XSIMD_INLINE Index walk(const Lines lines, Visit visit) {
  constexpr Index size = sizeof(T);
  constexpr Index chunk_bytes = word_bits * size;
  // The hardware's prefetcher stops at every page.
  constexpr Index lookahead = 2048;
  const Index whole = lines.length / word_bits;
  const int rest = static_cast<int>(lines.length % word_bits);
  const bool gapless = lines.stride == lines.length * size;
  std::byte padded[chunk_bytes] = {};

  for (Index y = lines.y; y < lines.y_end; ++y) {
    const std::byte* row = lines.first + (y - lines.y) * lines.stride;
    for (Index column = 0; column < whole; ++column) {
      const std::byte* data = row + column * chunk_bytes;
      for (Index line = 0; line < chunk_bytes; line += 64) {
        prefetch(data, lookahead + line);
      }
      if (!visit(y, column, Chunk<T>{data, 0, all_bits})) {
        return y;
      }
    }
    if (rest == 0) {
      continue;
    }
    Chunk<T> tail{row, 0, bit_range(0, rest)};
    if (whole > 0) {
      tail.data = row + lines.length * size - chunk_bytes;
      tail.skipped = 64 - rest;
    } else if (!gapless || (lines.y_end - y) * lines.stride < chunk_bytes) {
      std::memcpy(padded, row, static_cast<std::size_t>(rest * size));
      tail.data = padded;
    }
    if (!visit(y, whole, tail)) {
      return y;
    }
  }
  return lines.y_end;
}

template <class Visit> Index for_each_chunk(const Lines& lines, Visit visit) {
  switch (lines.element_bytes) {
  case 1:
    return walk<std::uint8_t>(lines, visit);
  case 2:
    return walk<std::uint16_t>(lines, visit);
  case 4:
    return walk<std::uint32_t>(lines, visit);
  default:
    return walk<std::uint64_t>(lines, visit);
  }
}

/// A slice of a whole-frame bitmap, addressed with one multiplication.
struct Slice {
  Slice(const BitsOf<Word>& bits, Index z)
      : first(bits.at(z, 0, 0)), column_stride(bits.box.length(0) * bits.box.length(1)) {}
  Word& operator()(Index y, Index column) const { return first[column * column_stride + y]; }
  Word* first;
  Index column_stride;
};

/// Packs without a branch, which speckle would make unpredictable. With `checks`, says whether
/// every non-zero byte holds `value`.
template <bool checks> bool pack_bytes(const Lines& lines, Word value, const BitsOf<Word>& out) {
  using Bytes = xsimd::batch<std::uint8_t>;
  const Bytes expected(static_cast<std::uint8_t>(value));
  const Slice slice(out, lines.z);
  Bytes::batch_bool_type known(true);
  walk<std::uint8_t>(lines, [&](Index y, Index column, const auto& chunk) {
    slice(y, column) = chunk.within & ~chunk.where([&](const Bytes& bytes) {
      const auto zero = bytes == Bytes(0);
      if constexpr (checks) {
        known = known & (zero | (bytes == expected));
      }
      return zero;
    });
    return true;
  });
  return xsimd::all(known);
}

Stop pack_non_zero(const Lines& lines, const Word* value, const Bits& skip,
                   const BitsOf<Word>& out) {
  if (lines.element_bytes == 1 && skip.box.empty() &&
      (value == nullptr ? pack_bytes<false>(lines, 0, out)
                        : *value != 0 && pack_bytes<true>(lines, *value, out))) {
    return {lines.y_end, 0};
  }
  Word met = 0;
  const Index y_stop = for_each_chunk(
      lines, [&met, &skip, z = lines.z, significant = lines.significant,
              slice = Slice(out, lines.z), skips = !skip.box.empty(), checks = value != nullptr,
              expected = value != nullptr ? *value : 0](Index y, Index column, const auto& chunk) {
        Word bits = chunk.non_zero(significant);
        if (bits != 0) {
          bits &= skips ? ~skip.word(z, y, column) : all_bits;
          const Word others = checks ? bits & ~chunk.equal(expected) : 0;
          if (others != 0) {
            met = chunk.first_of(others);
            return false;
          }
        }
        slice(y, column) = bits;
        return true;
      });
  return {y_stop, met};
}

void pack_equal(const Lines& lines, Word value, const BitsOf<Word>& out) {
  for_each_chunk(lines, [value, significant = value == 0 ? lines.significant : all_bits,
                         slice = Slice(out, lines.z)](Index y, Index column, const auto& chunk) {
    slice(y, column) |= chunk.equal(value, significant);
    return true;
  });
}

Piece* split(const Lines& lines, const Bits& skip, Piece* out) {
  for_each_chunk(lines, [&out, &skip, z = lines.z, significant = lines.significant,
                         skips = !skip.box.empty()](Index y, Index column, const auto& chunk) {
    Word left = chunk.non_zero(significant);
    if (left != 0 && skips) {
      left &= ~skip.word(z, y, column);
    }
    while (left != 0) {
      const Word value = chunk.first_of(left);
      // The first pixel is taken regardless, so that a racing writer cannot stall the loop.
      const Word bits = left & (chunk.equal(value) | (left ^ (left - 1)));
      *out++ = {bits, static_cast<Label>(value), static_cast<std::int32_t>(z),
                static_cast<std::int32_t>(y), static_cast<std::int32_t>(column)};
      left ^= bits;
    }
    return true;
  });
  return out;
}

void close_up(const std::byte* from, Index stride, Index count, int element_bytes, std::byte* to) {
  const auto copy = element_bytes == 1   ? copy_strided<1>
                    : element_bytes == 2 ? copy_strided<2>
                    : element_bytes == 4 ? copy_strided<4>
                                         : copy_strided<8>;
  copy(from, stride, count, to);
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(ReadKernels, pack_non_zero, pack_equal, split, close_up)

} // namespace maskgauge::detail
