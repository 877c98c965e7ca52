// Between rows of elements and the words that stand for them. For kernel sources only.
#pragma once

#include "base/box.hpp"
#include "base/kernels/simd.hpp"

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

/// The vector that starts at an element of an array, which need not be aligned for its type.
template <class T> XSIMD_INLINE xsimd::batch<T> load_at(const std::byte* first, Index element) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(first) + element * Index{sizeof(T)};
  return xsimd::bitwise_cast<T>(xsimd::batch<std::uint8_t>::load_unaligned(bytes));
}

/// A bit for each of 64 elements, where test(offset) compares a vector of them.
template <class T, class Test> XSIMD_INLINE Word word_where(Test test) {
  constexpr Index size = xsimd::batch<T>::size;
  Word bits = 0;
#if XSIMD_WITH_AVX2 && !XSIMD_WITH_AVX512F
  if constexpr (sizeof(T) == 2) { // There, xsimd looks each four lanes up in a table.
    for (Index lane = 0; lane < word_bits; lane += 2 * size) {
      const __m256i mixed = _mm256_packs_epi16(test(lane), test(lane + size));
      const int in_order = _mm256_movemask_epi8(_mm256_permute4x64_epi64(mixed, 0b11'01'10'00));
      bits |= Word{static_cast<std::uint32_t>(in_order)} << lane;
    }
    return bits;
  }
#endif
  for (Index lane = 0; lane < word_bits; lane += size) {
    bits |= Word{test(lane).mask()} << lane;
  }
  return bits;
}

/// Calls use(column, word) along a row, where word_at(x) gives the bits of 64 elements from x on.
/// It reads nothing beyond a row of at least 64.
template <class WordAt, class Use>
XSIMD_INLINE void for_each_word(Index width, WordAt word_at, Use use) {
  const Index whole = width / word_bits;
  for (Index column = 0; column < whole; ++column) {
    use(column, word_at(column * word_bits));
  }
  if (const Index rest = width % word_bits; rest > 0) {
    use(whole, whole > 0 ? word_at(width - word_bits) >> (word_bits - rest)
                         : word_at(0) & bit_range(0, rest));
  }
}

/// Of 64 values, replaces those whose bits are not set by `other`.
template <class T> void keep_lanes(T* values, Word bits, T other) {
  using Lane = std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>;
  using Lanes = xsimd::batch<Lane>;
  alignas(64) static constexpr Lane powers[16]{1,   2,   4,    8,    16,   32,   64,    128,
                                               256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  for (Index lane = 0; lane < word_bits; lane += Index{Lanes::size}) {
    const auto own = xsimd::batch<T>::load_unaligned(values + lane);
    if constexpr (Lanes::size > 16) {
      xsimd::select(xsimd::batch_bool<T>::from_mask((bits >> lane) & 0xffffffff), own,
                    xsimd::batch<T>(other))
          .store_unaligned(values + lane);
    } else {
      const auto unset =
          (Lanes(static_cast<Lane>(bits >> lane)) & Lanes::load_aligned(powers)) == Lanes(0);
      xsimd::select(xsimd::batch_bool_cast<T>(unset), xsimd::batch<T>(other), own)
          .store_unaligned(values + lane);
    }
  }
}

} // namespace
} // namespace maskgauge::detail
