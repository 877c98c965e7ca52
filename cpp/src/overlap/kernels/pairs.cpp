#include "overlap/kernels/pairs.hpp"

#include "base/kernels/simd.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace {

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

/// Which of 64 elements differ from their next.
template <class T> XSIMD_INLINE Word changes(const std::byte* first) {
  const auto load = [&](std::size_t place) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(first) + place * sizeof(T);
    return xsimd::bitwise_cast<T>(xsimd::batch<std::uint8_t>::load_unaligned(bytes));
  };
  Word same = 0;
  for (std::size_t lane = 0; lane < word_bits; lane += xsimd::batch<T>::size) {
    same |= Word{(load(lane) == load(lane + 1)).mask()} << lane;
  }
  return ~same;
}

Index mark_run_ends(const std::byte* first, Index count, int element_bytes, Word* ends) {
  const Index last = count - 1;
  const Index whole = last / word_bits;
  const Index rest = last % word_bits;
  Index marked = 0;
  with_element(element_bytes, [&]<class T>(T /*example*/) {
    constexpr Index size = sizeof(T);
    constexpr Index lookahead = 2048; // The hardware's prefetcher stops at every page.
    for (Index word = 0; word < whole; ++word) {
      const std::byte* data = first + word * word_bits * size;
      for (Index line = 0; line < word_bits * size; line += 64) {
        prefetch(data, lookahead + line);
      }
      ends[word] |= changes<T>(data);
      marked += std::popcount(ends[word]);
    }
    if (whole > 0 && rest > 0) {
      ends[whole] |= changes<T>(first + (last - word_bits) * size) >> (word_bits - rest);
    }
    for (Index place = 0; whole == 0 && place < rest; ++place) {
      const std::byte* element = first + place * size;
      ends[0] |= Word{std::memcmp(element, element + size, size) != 0} << place;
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
                Index count, std::uint32_t* even, std::uint32_t* odd, Upcoming one,
                Upcoming other) {
  for (Index index = 0; index < count; ++index) {
    reference[index] = counter_of(reference[index], prediction[index]);
  }
  Index index = 0;
  for (; index + 8 <= count; index += 8) {
    prefetch(one.first, index * one.element_bytes);
    prefetch(other.first, index * other.element_bytes);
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
  for (; first != last; ++first) {
    const Word bits = scored_bits(*first, scored);
    for (const Link* link = links + lists[first->word]; (link->covered & bits) != 0;
         link = links + link->next) {
      const Index pixels = std::popcount(link->bits & bits);
      const Index before = shared[link->object];
      *met = link->object;
      met += static_cast<int>(before == 0) & static_cast<int>(pixels != 0);
      shared[link->object] = before + pixels;
    }
  }
  return met;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(PairKernels, mark_run_ends, list_bits, gather, count_each, count_links,
                         intersect)

} // namespace maskgauge::detail
