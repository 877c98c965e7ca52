#include "masks/kernels/bitmap.hpp"

#include "base/kernels/simd.hpp"

#include <bit>

namespace maskgauge::detail {
namespace {

template <class Visit> void for_each_line(const Box& box, Visit visit) {
  for (Index column = box.first_column(); column < box.end_column(); ++column) {
    for (Index z = box.begin[0]; z < box.end[0]; ++z) {
      visit(z, column);
    }
  }
}

using Words = xsimd::batch<Word>;
constexpr Index width = Words::size;

/// out[row] = combine(out[row], other(row)). `other` takes a loader, for a word or for a vector.
template <class Other, class Combine>
XSIMD_INLINE void combine_line(Word* out, Index count, Other other, Combine combine) {
  const auto vector_at = [&](Index row) {
    const auto load = [row](const Word* line) { return Words::load_unaligned(line + row); };
    return combine(load(out), other(load));
  };
  if (count < width) {
    for (Index row = 0; row < count; ++row) {
      out[row] = combine(out[row], other([row](const Word* line) { return line[row]; }));
    }
    return;
  }
  // The two ends overlap the aligned middle, so they are computed before anything is stored.
  const Words first = vector_at(0);
  const Words last = vector_at(count - width);
  const auto misaligned =
      static_cast<Index>(reinterpret_cast<std::uintptr_t>(out) / sizeof(Word) % width);
  for (Index row = width - misaligned; row < count - width; row += width) {
    vector_at(row).store_aligned(out + row);
  }
  first.store_unaligned(out);
  last.store_unaligned(out + count - width);
}

/// Sets each target word to combine(target word, source word at the offset).
template <class Combine>
void combine_lines(const BitsOf<Word> target, const Bits source, const Point offset,
                   bool zero_clears, Combine combine) {
  const Box box = target.box;
  const Index rows = box.length(1);
  const Index first = std::clamp<Index>(source.box.begin[1] - offset[1] - box.begin[1], 0, rows);
  const Index last = std::clamp<Index>(source.box.end[1] - offset[1] - box.begin[1], first, rows);
  const Index y = box.begin[1] + first + offset[1];
  const int shift = static_cast<int>(offset[2] & 63);

  for_each_line(box, [&](Index z, Index column) {
    Word* line = target.at(z, box.begin[1], column);
    const Index source_z = z + offset[0];
    const Index low_column = column + (offset[2] >> 6);
    const bool has_low = first < last && source.has_line(source_z, low_column);
    const bool has_high = first < last && shift != 0 && source.has_line(source_z, low_column + 1);
    if (zero_clears && (first > 0 || last < rows || !(has_low || has_high))) {
      std::fill(line, line + (has_low || has_high ? first : last), Word{0});
      std::fill(line + last, line + rows, Word{0});
    }
    if (!has_low && !has_high) {
      return;
    }
    // A missing neighbour is stood in for by the other one, and masked away.
    const Word* low = source.at(source_z, y, low_column + (has_low ? 0 : 1));
    const Word* high = source.at(source_z, y, low_column + (has_high ? 1 : 0));
    const Word low_bits = has_low ? box.column_bits(column) : 0;
    const Word high_bits = has_high ? box.column_bits(column) : 0;
    if (shift == 0) {
      combine_line(
          line + first, last - first, [=](auto load) { return load(low) & low_bits; }, combine);
      return;
    }
    combine_line(
        line + first, last - first,
        [=](auto load) {
          return ((load(low) >> shift) & low_bits) | ((load(high) << (64 - shift)) & high_bits);
        },
        combine);
  });
}

void copy(const BitsOf<Word>& target, const Bits& source) {
  combine_lines(target, source, {}, true, [](auto /*old*/, auto other) { return other; });
}

void apply(BitOp op, const BitsOf<Word>& target, const Bits& source, const Point& offset) {
  switch (op) {
  case BitOp::unite:
    combine_lines(target, source, offset, false, [](auto own, auto other) { return own | other; });
    break;
  case BitOp::intersect:
    combine_lines(target, source, offset, true, [](auto own, auto other) { return own & other; });
    break;
  case BitOp::subtract:
    combine_lines(target, source, offset, false, [](auto own, auto other) { return own & ~other; });
    break;
  case BitOp::toggle:
    combine_lines(target, source, offset, false, [](auto own, auto other) { return own ^ other; });
    break;
  }
}

void subtract_near(const BitsOf<Word>& target, const Bits& source, Index radius) {
  static_assert(width <= most_vector_words);
  const Index rows = target.box.length(1);
  const Index stride = source.box.length(0) * source.box.length(1);
  const auto near_source = [=](const Word* at) {
    // The disc's widest rows go in first, and so take part in the most widenings.
    Words left(0);
    Words own(0);
    Words right(0);
    for (Index reach = radius, dy = 0;; --reach) {
      for (; dy * dy + reach * reach <= radius * radius; ++dy) {
        const auto both = [=](const Word* line) {
          return Words::load_unaligned(line - dy) | Words::load_unaligned(line + dy);
        };
        left |= both(at - stride);
        own |= both(at);
        right |= both(at + stride);
      }
      if (reach == 0) {
        return own;
      }
      own |= (own << 1) | (own >> 1) | (left >> 63) | (right << 63);
      left |= left << 1;
      right |= right >> 1;
    }
  };
  for_each_line(target.box, [&](Index z, Index column) {
    Word* line = target.at(z, target.box.begin[1], column);
    const Word* at = source.at(z, target.box.begin[1], column);
    Index row = 0;
    for (; row + width <= rows; row += width) {
      const Words words = Words::load_unaligned(line + row);
      if (xsimd::any(words != Words(0))) {
        (words & ~near_source(at + row)).store_unaligned(line + row);
      }
    }
    Word last[width];
    near_source(at + row).store_unaligned(last);
    for (Index lane = 0; row + lane < rows; ++lane) {
      line[row + lane] &= ~last[lane];
    }
  });
}

/// The lower half of every field of 2 * half bits.
template <int half> constexpr Word low_halves = all_bits / ((Word{1} << half) + 1);

/// Adds neighbouring fields of `from` bits until they are `to` bits wide.
template <int from, int to> Words add_fields(const Words& fields) {
  if constexpr (from == to) {
    return fields;
  } else {
    return add_fields<2 * from, to>(
        (fields & low_halves<from>)+((fields >> from) & low_halves<from>));
  }
}

Index count_common(const Bits& first, const Bits& second) {
  constexpr Index most_in_bytes = 255 / 8 * width; // Words whose counts a byte holds.
  Box box = first.box & second.box;
  Index rows = box.length(1);
  if (first.box.length(1) == rows && second.box.length(1) == rows && !box.empty()) {
    rows *= box.length(0); // The slices of a column follow each other.
    box.end[0] = box.begin[0] + 1;
  }
  Words counts(0);
  Index count = 0;
  for_each_line(box, [&](Index z, Index column) {
    const Word* one = first.at(z, box.begin[1], column);
    const Word* other = second.at(z, box.begin[1], column);
    const auto common = [=](Index row) {
      return Words::load_unaligned(one + row) & Words::load_unaligned(other + row);
    };
    Index row = 0;
    while (row + width <= rows) {
      Words bytes(0);
      for (const Index end = std::min(rows, row + most_in_bytes); row + width <= end;
           row += width) {
        const Words words = common(row);
        const Words nibbles = add_fields<2, 4>(words - ((words >> 1) & low_halves<1>));
        bytes += (nibbles + (nibbles >> 4)) & low_halves<4>;
      }
      counts += add_fields<8, word_bits>(bytes);
    }
    for (; row < rows; ++row) {
      count += std::popcount(one[row] & other[row]);
    }
  });
  return count + static_cast<Index>(xsimd::reduce_add(counts));
}

Box bounds(const Bits& bits) {
  const Index top = bits.box.begin[1];
  const Index rows = bits.box.length(1);
  Box tight;
  for_each_line(bits.box, [&](Index z, Index column) {
    const Word* line = bits.at(z, top, column);
    Word any = 0;
    for (Index row = 0; row < rows; ++row) {
      any |= line[row];
    }
    if (any == 0) {
      return;
    }
    // Only rows beyond those found so far can widen the box.
    const Index known_first = tight.empty() ? rows : tight.begin[1] - top;
    const Index known_last = tight.empty() ? 0 : tight.end[1] - top;
    Index first = 0;
    Index last = rows;
    const auto is_clear = [line](Index row) {
      return xsimd::all(Words::load_unaligned(line + row) == Words(0));
    };
    while (first + width <= known_first && is_clear(first)) {
      first += width;
    }
    while (last - width >= known_last && is_clear(last - width)) {
      last -= width;
    }
    while (first < known_first && line[first] == 0) {
      ++first;
    }
    while (last > known_last && line[last - 1] == 0) {
      --last;
    }
    const Index x = column * word_bits;
    tight = tight | Box{{z, top + first, x + std::countr_zero(any)},
                        {z + 1, top + last, x + word_bits - std::countl_zero(any)}};
  });
  return tight;
}

/// Swaps the off-diagonal quarters of every square of side 2 * half.
template <int half> void swap_quarters(Word* block) {
  for (int start = 0; start < word_bits; start += 2 * half) {
    for (int row = start; row < start + half; ++row) {
      const Word moved = ((block[row] >> half) ^ block[row + half]) & low_halves<half>;
      block[row] ^= moved << half;
      block[row + half] ^= moved;
    }
  }
  if constexpr (half > 1) {
    swap_quarters<half / 2>(block);
  }
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(BitmapKernels, copy, apply, subtract_near, count_common, bounds,
                         swap_quarters<32>)

} // namespace maskgauge::detail
