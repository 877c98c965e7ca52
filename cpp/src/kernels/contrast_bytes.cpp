#include "kernels/contrast_bytes.hpp"

#include "kernels/simd.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace {

#ifdef MASKGAUGE_COMPRESSES_BYTES

using Vector = __m512i;
constexpr int unit_planes = 6; // A unit is 2^6 vectors of eight words.

MASKGAUGE_COMPRESSES_BYTES void sort_bytes(const std::uint8_t* values, Index count,
                                           const std::byte* upcoming, ByteQueue* queues) {
  std::uint8_t* ends[4];
  for (int quarter = 0; quarter < 4; ++quarter) {
    ends[quarter] = queues[quarter].bytes + queues[quarter].waiting;
  }
  for (Index index = 0; index < count; index += 64) {
    prefetch(upcoming, index + ByteQueue::intake);
    const Vector bytes = _mm512_loadu_si512(values + index);
    const __mmask64 top = _mm512_movepi8_mask(bytes);
    const __mmask64 next = _mm512_movepi8_mask(_mm512_add_epi8(bytes, bytes));
    const __mmask64 chosen[4]{_kandn_mask64(top, _knot_mask64(next)), _kandn_mask64(top, next),
                              _kandn_mask64(next, top), _kand_mask64(top, next)};
    const Index both = std::popcount(top & next);
    const Index upper = std::popcount(top);
    const Index second = std::popcount(next) - both;
    const Index lengths[4]{64 - upper - second, second, upper - both, both};
    for (int quarter = 0; quarter < 4; ++quarter) {
      _mm512_storeu_si512(ends[quarter], _mm512_maskz_compress_epi8(chosen[quarter], bytes));
      ends[quarter] += lengths[quarter];
    }
  }
  for (int quarter = 0; quarter < 4; ++quarter) {
    queues[quarter].waiting = ends[quarter] - queues[quarter].bytes;
  }
}

/// Adds 2^depth vectors of words, from the `first` on, to `depth` planes, and returns the carry.
template <int depth, int first = 0>
[[gnu::always_inline]] inline Vector carry_of(const std::uint8_t* bytes, Vector* planes) {
  if constexpr (depth == 0) {
    // A rotation heeds only the low six bits of each word, so the bytes need no unpacking.
    return _mm512_rolv_epi64(_mm512_set1_epi64(1),
                             _mm512_loadu_si512(bytes + first / 8 * 64 + first % 8));
  } else {
    const Vector one = carry_of<depth - 1, first>(bytes, planes);
    const Vector other = carry_of<depth - 1, first + (1 << (depth - 1))>(bytes, planes);
    Vector& sum = planes[depth - 1];
    sum = _mm512_ternarylogic_epi64(sum, one, other, 0x96);  // An odd number of the three.
    return _mm512_ternarylogic_epi64(one, other, sum, 0xd4); // Two or more of them.
  }
}

/// The planes that may hold a set bit.
int planes_in_use(const ByteQueue& queue) {
  return unit_planes + static_cast<int>(std::bit_width(std::uint64_t(queue.units_added)));
}

void add_units(ByteQueue& queue) {
  auto* planes = reinterpret_cast<Vector*>(queue.planes);
  Vector low[unit_planes];
  for (int plane = 0; plane < unit_planes; ++plane) {
    low[plane] = planes[plane];
  }
  const Index units = queue.waiting / ByteQueue::unit;
  queue.units_added += units;
  const int used = planes_in_use(queue);
  for (Index unit = 0; unit < units; ++unit) {
    Vector carry = carry_of<unit_planes>(queue.bytes + unit * ByteQueue::unit, low);
    for (int plane = unit_planes; plane < used; ++plane) {
      const Vector before = planes[plane];
      planes[plane] = before ^ carry;
      carry &= before;
    }
  }
  for (int plane = 0; plane < unit_planes; ++plane) {
    planes[plane] = low[plane];
  }
  queue.waiting %= ByteQueue::unit;
  std::memcpy(queue.bytes, queue.bytes + units * ByteQueue::unit, ByteQueue::unit);
}

void add(const std::uint8_t* values, Index count, const std::byte* upcoming, ByteQueue* queues) {
  for (Index begin = 0; begin < count; begin += ByteQueue::intake) {
    sort_bytes(values + begin, std::min(ByteQueue::intake, count - begin), upcoming + begin,
               queues);
    for (int quarter = 0; quarter < 4; ++quarter) {
      if (queues[quarter].waiting >= ByteQueue::unit) {
        add_units(queues[quarter]);
      }
    }
  }
}

void drain(ByteQueue* queues, Count* counts) {
  for (int quarter = 0; quarter < 4; ++quarter) {
    ByteQueue& queue = queues[quarter];
    Count* own = counts + 64 * quarter;
    for (int plane = 0; queue.units_added > 0 && plane < planes_in_use(queue); ++plane) {
      const Vector weight = _mm512_set1_epi32(1 << plane);
      for (int part = 0; part < 4; ++part) {
        Vector sums = _mm512_loadu_si512(own + 16 * part);
        for (const std::uint64_t word : queue.planes[plane]) {
          sums = _mm512_mask_add_epi32(sums, __mmask16(word >> (16 * part)), sums, weight);
        }
        _mm512_storeu_si512(own + 16 * part, sums);
      }
      std::memset(queue.planes[plane], 0, sizeof(Vector));
    }
    for (Index index = 0; index < queue.waiting; ++index) {
      ++counts[queue.bytes[index]];
    }
    queue.waiting = queue.units_added = 0;
  }
}

#else

constexpr std::nullptr_t add = nullptr;
constexpr std::nullptr_t drain = nullptr;

#endif

} // namespace

MASKGAUGE_EXPORT_KERNELS(ByteAdderKernels, can_compress_bytes, add, drain)

} // namespace maskgauge::detail
