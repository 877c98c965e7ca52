#include "overlap/kernels/pairs.hpp"

#include "base/kernels/words.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace {

// The hardware's prefetcher stops at every page.
constexpr Index lookahead = 2048;

template <class Use> void with_element(int bytes, Use use) {
  switch (bytes) {
  case 1:
    return use(std::uint8_t{});
  case 2:
    return use(std::uint16_t{});
  case 4:
    return use(std::uint32_t{});
  default:
    return use(std::uint64_t{});
  }
}

/// At which of 64 places either array differs from its next element.
template <class T> XSIMD_INLINE Word changes(const std::byte* one, const std::byte* other) {
  return ~word_where<T>([=](Index lane) {
    const auto change = [=](const std::byte* first) {
      return load_at<T>(first, lane) ^ load_at<T>(first, lane + 1);
    };
    return (change(one) | change(other)) == xsimd::batch<T>(0);
  });
}

Index mark_run_ends(const std::byte* one, const std::byte* other, Index count, int element_bytes,
                    Word* ends) {
  const Index last = count - 1;
  const Index whole = last / word_bits;
  const Index rest = last % word_bits;
  Index marked = 0;
  with_element(element_bytes, [&]<class T>(T /*example*/) {
    constexpr Index size = sizeof(T);
    for (Index word = 0; word < whole; ++word) {
      const Index at = word * word_bits * size;
      for (Index line = 0; line < word_bits * size; line += 64) {
        prefetch(one, at + lookahead + line);
        prefetch(other, at + lookahead + line);
      }
      ends[word] |= changes<T>(one + at, other + at);
      marked += std::popcount(ends[word]);
    }
    if (whole > 0 && rest > 0) {
      const Index at = (last - word_bits) * size;
      ends[whole] |= changes<T>(one + at, other + at) >> (word_bits - rest);
    }
    for (Index place = 0; whole == 0 && place < rest; ++place) {
      for (const std::byte* element : {one + place * size, other + place * size}) {
        ends[0] |= Word{std::memcmp(element, element + size, size) != 0} << place;
      }
    }
  });
  ends[whole] |= Word{1} << rest;
  return marked + std::popcount(ends[whole]);
}

void list_bits(const Word* words, Index count, std::uint16_t* places) {
  for (Index word = 0; word < count; ++word) {
    Word bits = words[word];
    std::uint16_t* out = places;
    places += std::popcount(bits);
    // Writing several at a time, needed or not, spares a branch that could not be predicted.
    const auto write = [&](int several) {
      for (int step = 0; step < several; ++step) {
        *out++ = static_cast<std::uint16_t>(word * word_bits + std::countr_zero(bits));
        bits &= bits - 1;
      }
    };
    write(4);
    while (bits != 0) {
      write(8);
    }
  }
}

void gather(const std::byte* first, int element_bytes, const std::uint16_t* places, Index count,
            Word* out) {
  with_element(element_bytes, [&]<class T>(T value) {
    for (Index index = 0; index < count; ++index) {
      std::memcpy(&value, first + places[index] * sizeof(T), sizeof(T));
      out[index] = value;
    }
  });
}

void count_each(std::uint16_t* __restrict reference, const std::uint16_t* __restrict prediction,
                Index count, const Counters& table) {
  const auto [even, odd, row_bits, column_bits] = table;
  const auto columns = static_cast<std::uint16_t>(1U << column_bits);
  for (Index index = 0; index < count; ++index) {
    reference[index] = static_cast<std::uint16_t>(reference[index] * columns + prediction[index]);
  }
  Index index = 0;
  for (; index + 8 <= count; index += 8) {
    for (Index next = 0; next < 8; next += 2) {
      std::uint32_t two = 0; // Loads are what limits the loop.
      std::memcpy(&two, reference + index + next, sizeof two);
      ++even[two & 0xffffU];
      ++odd[two >> 16U];
    }
  }
  for (; index < count; ++index) {
    ++even[reference[index]];
  }
}

Index count_wide(const std::byte* reference, const std::byte* prediction, Index count,
                 const Counters& table) {
  using Words = xsimd::batch<Word>;
  constexpr std::size_t step = 16;
  const auto [even, odd, row_bits, column_bits] = table;
  const Words beyond_rows(all_bits << row_bits);
  const Words beyond_columns(all_bits << column_bits);
  Index done = 0;
  for (; done + Index{step} <= count; done += Index{step}) {
    const auto load = [&](const std::byte* first, std::size_t lane) {
      const std::byte* data = first + (static_cast<std::size_t>(done) + lane) * sizeof(Word);
      if (lane % 8 == 0) {
        prefetch(data, lookahead);
      }
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(data);
      return xsimd::bitwise_cast<Word>(xsimd::batch<std::uint8_t>::load_unaligned(bytes));
    };
    Word pairs[step];
    Words beyond(0);
    for (std::size_t lane = 0; lane < step; lane += Words::size) {
      const Words row = load(reference, lane);
      const Words column = load(prediction, lane);
      beyond |= (row & beyond_rows) | (column & beyond_columns);
      (row << static_cast<std::int32_t>(column_bits) | column).store_unaligned(pairs + lane);
    }
    if (xsimd::any(beyond != Words(0))) {
      break;
    }
    for (std::size_t lane = 0; lane < step; lane += 2) {
      ++even[pairs[lane]];
      ++odd[pairs[lane + 1]];
    }
  }
  return done;
}

Word scored_bits(const Link& link, const Word* scored) {
  return scored == nullptr ? link.bits : link.bits & scored[link.word];
}

Index count_links(const Link* first, const Link* last, const Word* scored) {
  Index pixels = 0;
  for (; first != last; ++first) {
    pixels += std::popcount(scored_bits(*first, scored));
  }
  return pixels;
}

std::uint32_t* intersect(const Link* first, const Link* last, const Word* scored,
                         const Links& other, Index* shared, std::uint32_t* met) {
  const Link* links = other.links;
  const std::uint32_t* lists = other.first;
  const auto add = [&](std::uint32_t object, Index pixels) {
    const Index before = shared[object];
    *met = object;
    met += static_cast<int>(before == 0) & static_cast<int>(pixels != 0);
    shared[object] = before + pixels;
  };
  for (; first != last; ++first) {
    Word bits = scored_bits(*first, scored);
    const Link* link = links + lists[first->word];
    if (other.owners == nullptr) {
      for (; (link->covered & bits) != 0; link = links + link->next) {
        add(link->object, std::popcount(link->bits & bits));
      }
      continue;
    }
    for (const std::uint32_t* owners = other.owners + first->word * word_bits; bits != 0;
         bits &= bits - 1) {
      if (const std::uint32_t owner = owners[std::countr_zero(bits)]; owner != 0) {
        add(owner - 1, 1);
      }
    }
  }
  return met;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(PairKernels, mark_run_ends, list_bits, gather, count_each, count_wide,
                         count_links, intersect)

} // namespace maskgauge::detail
