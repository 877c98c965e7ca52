// A mask deflates to long copies, mostly of one byte. So copies are written in whole vectors, with
// as few branches on their length as can be: a wrong guess costs more than a few needless stores.
#include "codecs/kernels/inflate.hpp"

#include "base/kernels/simd.hpp"

#include <bit>

namespace maskgauge::detail {
namespace {

using Bytes = xsimd::batch<std::uint8_t>;
constexpr Index vector_size = Bytes::size;
constexpr Index longest_copy = 258;

/// Consumes a length or a distance, and returns it.
XSIMD_INLINE Index take_number(BitStream& stream, std::uint32_t entry) {
  const std::uint32_t taken = entry & 63;
  const std::uint64_t extra =
      (stream.bits & ((std::uint64_t{1} << taken) - 1)) >> (entry >> 8 & 15);
  drop_bits(stream, taken);
  return static_cast<Index>((entry >> 16) + extra);
}

XSIMD_INLINE void copy_earlier_bytes(std::uint8_t* to, Index distance, Index length) {
  const std::uint8_t* from = to - distance;
  if (distance == 1) {
    const Bytes repeated(*from);
    repeated.store_unaligned(to);
    std::uint8_t* aligned = to - reinterpret_cast<std::uintptr_t>(to) % vector_size;
    for (Index at = vector_size; at < longest_copy + vector_size - 1; at += vector_size) {
      repeated.store_aligned(aligned + at);
    }
  } else if (distance >= vector_size) {
    Bytes::load_unaligned(from).store_unaligned(to);
    if (length > vector_size) {
      for (Index at = vector_size; at < longest_copy; at += vector_size) {
        Bytes::load_unaligned(from + at).store_unaligned(to + at);
      }
    }
  } else {
    for (Index at = 0; at < length && at < vector_size; ++at) {
      to[at] = from[at];
    }
    if (length > vector_size) {
      const Bytes pattern = Bytes::load_unaligned(to);
      const Index step = vector_size - vector_size % distance;
      for (Index at = step; at < length; at += step) {
        pattern.store_unaligned(to + at);
      }
    }
  }
}

XSIMD_INLINE InflateStop inflate_symbols(BitStream& stream, const PrefixCode& lengths,
                                         const PrefixCode& distances, InflatedBytes& output) {
  while (output.next < output.goal) {
    if (stream.next > stream.end + 8) [[unlikely]] {
      return InflateStop::end_of_input;
    }
    refill(stream); // A copy takes 48 bits at most.
    const std::uint32_t entry = look_up(lengths, stream.bits);
    if ((entry & PrefixCode::literal) != 0) {
      drop_bits(stream, entry & 63);
      *output.next++ = static_cast<std::uint8_t>(entry >> 16);
      continue;
    }
    const Index length = take_number(stream, entry);
    if ((entry & (PrefixCode::end_of_block | PrefixCode::invalid)) != 0) [[unlikely]] {
      return (entry & PrefixCode::invalid) != 0 ? InflateStop::bad_code : InflateStop::end_of_block;
    }
    // The entry of an invalid distance has the value 0.
    const Index distance = take_number(stream, look_up(distances, stream.bits));
    if (distance == 0 || distance > output.next - output.begin) [[unlikely]] {
      return InflateStop::bad_distance;
    }
    copy_earlier_bytes(output.next, distance, length);
    output.next += length;
  }
  return InflateStop::goal;
}

InflateStop inflate(BitStream& stream, const PrefixCode& lengths, const PrefixCode& distances,
                    InflatedBytes& output) {
  // Copies stay in registers, whereas any byte that is written might belong to the originals.
  BitStream own_stream = stream;
  InflatedBytes own_output = output;
  const InflateStop stop = inflate_symbols(own_stream, lengths, distances, own_output);
  stream = own_stream;
  output = own_output;
  return stop;
}

std::int32_t* find_changes(const std::uint8_t* bytes, Index size, Index step,
                           std::int32_t* positions) {
  constexpr Index word = 64;
  std::uint64_t changes[word];
  for (Index first = step; first < size; first += word * word) {
    const Index length = size - first < word * word ? size - first : word * word;
    const Index words = (length + word - 1) / word;
    std::uint64_t changed_words = 0;
    for (Index index = words - 1; index >= 0; --index) {
      std::uint64_t same = 0;
      for (Index lane = 0; lane < word; lane += vector_size) {
        const std::uint8_t* at = bytes + first + index * word + lane;
        same |= (Bytes::load_unaligned(at) == Bytes::load_unaligned(at - step)).mask() << lane;
      }
      changes[index] = ~same;
      changed_words = 2 * changed_words + (~same != 0 ? 1 : 0);
    }
    if ((changes[words - 1] &= ~std::uint64_t{0} >> (words * word - length)) == 0) {
      changed_words &= ~(std::uint64_t{1} << (words - 1));
    }
    for (; changed_words != 0; changed_words &= changed_words - 1) {
      const int index = std::countr_zero(changed_words);
      for (std::uint64_t bits = changes[index]; bits != 0; bits &= bits - 1) {
        *positions++ = static_cast<std::int32_t>(first + index * word + std::countr_zero(bits));
      }
    }
  }
  return positions;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(InflateKernels, inflate, find_changes)

} // namespace maskgauge::detail
