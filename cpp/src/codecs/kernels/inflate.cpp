// A mask deflates to long copies, mostly of one byte. As runs, those cost a few steps each. As
// bytes, they are written in whole vectors: a wrong guess at a length costs more than needless
// stores.
#include "codecs/kernels/inflate.hpp"

#include "base/kernels/words.hpp"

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

/// Writes at least the longest copy.
XSIMD_INLINE void fill(std::uint8_t* to, const Bytes& repeated) {
  repeated.store_unaligned(to);
  std::uint8_t* aligned = to - reinterpret_cast<std::uintptr_t>(to) % vector_size;
  for (Index at = vector_size; at < longest_copy + vector_size - 1; at += vector_size) {
    repeated.store_aligned(aligned + at);
  }
}

XSIMD_INLINE void copy_earlier_bytes(std::uint8_t* to, Index distance, Index length) {
  const std::uint8_t* from = to - distance;
  if (distance >= vector_size) {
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

// The writers are local copies of the outputs, so that they stay in registers.

struct ByteWriter {
  explicit ByteWriter(const InflatedBytes& output) : bytes(output) {}
  void save(InflatedBytes& output) const { output = bytes; }
  [[nodiscard]] Index written() const { return bytes.next - bytes.begin; }
  [[nodiscard]] bool wants_more() const { return bytes.next < bytes.goal; }

  void write(std::uint8_t byte) { *bytes.next++ = byte; }
  void repeat(Index length) {
    fill(bytes.next, Bytes(bytes.next[-1]));
    bytes.next += length;
  }
  void copy(Index distance, Index length) {
    copy_earlier_bytes(bytes.next, distance, length);
    bytes.next += length;
  }

  InflatedBytes bytes;
};

struct RunWriter {
  explicit RunWriter(const InflatedRuns& output) : runs(output), open(*output.last) {}
  void save(InflatedRuns& output) const {
    *runs.last = open;
    output = runs;
  }
  [[nodiscard]] Index written() const { return open.end; }
  [[nodiscard]] bool wants_more() const { return open.end < runs.goal && runs.last < runs.full; }

  void write(std::uint8_t byte) {
    mark_next_block();
    extend(open.end + 1, byte);
  }
  void repeat(Index length) {
    mark_next_block();
    open.end += static_cast<std::int32_t>(length);
  }
  void copy(Index distance, Index length) {
    mark_next_block();
    const auto back = static_cast<std::int32_t>(distance);
    const std::int32_t end = open.end + static_cast<std::int32_t>(length);
    const EqualRun* from = before_block(open.end - back);
    *runs.last = open;
    while (from->end <= open.end - back) {
      ++from;
    }
    // A copy from within the open run only lengthens it.
    for (; from != runs.last && from->end + back < end; ++from) {
      extend(from->end + back, from->bytes);
      *runs.last = open;
    }
    extend(end, from->bytes);
  }

  const EqualRun*& before_block(std::int32_t position) const {
    return runs.before_block[position >> InflatedRuns::block_shift & (InflatedRuns::blocks - 1)];
  }
  void mark_next_block() { before_block(open.end + (1 << InflatedRuns::block_shift)) = runs.last; }
  void extend(std::int32_t end, std::uint32_t byte) {
    *runs.last = open;
    runs.last += byte != open.bytes ? 1 : 0;
    open = {end, byte};
  }

  InflatedRuns runs;
  EqualRun open; ///< the last run, which memory may not hold yet
};

template <class Writer>
XSIMD_INLINE InflateStop inflate_symbols(BitStream& stream, const PrefixCode& lengths,
                                         const PrefixCode& distances, Writer& writer) {
  while (writer.wants_more()) {
    if (stream.next > stream.end + 8) [[unlikely]] {
      return InflateStop::end_of_input;
    }
    refill(stream); // A copy takes 48 bits at most.
    const BitStream before = stream;
    const std::uint32_t entry = look_up(lengths, stream.bits);
    if ((entry & PrefixCode::literal) != 0) {
      drop_bits(stream, entry & 63);
      writer.write(static_cast<std::uint8_t>(entry >> 16));
      continue;
    }
    const Index length = take_number(stream, entry);
    if ((entry & (PrefixCode::end_of_block | PrefixCode::invalid)) != 0) [[unlikely]] {
      return (entry & PrefixCode::invalid) != 0 ? InflateStop::bad_code : InflateStop::end_of_block;
    }
    // The entry of an invalid distance has the value 0.
    const Index distance = take_number(stream, look_up(distances, stream.bits));
    if (distance == 0 || distance > writer.written()) [[unlikely]] {
      return InflateStop::bad_distance;
    }
    if (distance > 1) {
      writer.copy(distance, length);
      continue;
    }
    writer.repeat(length);
    // A long run is the same code again and again, which need not be looked up.
    const std::uint32_t size = before.count - stream.count;
    const std::uint64_t code_mask = (std::uint64_t{1} << size) - 1;
    while (((stream.bits ^ before.bits) & code_mask) == 0 && stream.count >= size &&
           writer.wants_more()) {
      drop_bits(stream, size);
      writer.repeat(length);
    }
  }
  return InflateStop::goal;
}

template <class Writer, class Output>
InflateStop inflate(BitStream& stream, const PrefixCode& lengths, const PrefixCode& distances,
                    Output& output) {
  BitStream own_stream = stream;
  Writer writer(output);
  const InflateStop stop = inflate_symbols(own_stream, lengths, distances, writer);
  stream = own_stream;
  writer.save(output);
  return stop;
}

XSIMD_INLINE auto repeats(const std::uint8_t* aligned, Index step) {
  return Bytes::load_aligned(aligned) == Bytes::load_unaligned(aligned - step);
}

/// Most words have one or two bits, so two positions are written without asking.
XSIMD_INLINE std::int32_t* list_bits(std::uint64_t bits, Index first, std::int32_t* positions) {
  const auto take_lowest = [&] {
    *positions = static_cast<std::int32_t>(first + std::countr_zero(bits));
    positions += bits != 0 ? 1 : 0;
    bits &= bits - 1;
  };
  take_lowest();
  take_lowest();
  while (bits != 0) {
    take_lowest();
  }
  return positions;
}

std::int32_t* find_changes(const std::uint8_t* bytes, Index size, Index step,
                           std::int32_t* positions) {
  constexpr Index word = 64;
  const auto misalignment = static_cast<Index>(reinterpret_cast<std::uintptr_t>(bytes) % word);
  // The words that change are listed first, without a branch.
  constexpr Index words_at_once = 256;
  Index changing[words_at_once];
  for (Index at = -misalignment; at < size;) {
    Index count = 0;
    for (const Index end = size < at + words_at_once * word ? size : at + words_at_once * word;
         at < end; at += word) {
      auto same = repeats(bytes + at, step);
      for (Index lane = vector_size; lane < word; lane += vector_size) {
        same = same & repeats(bytes + at + lane, step);
      }
      changing[count] = at;
      count += same.mask() != ~std::uint64_t{0} >> (word - vector_size) ? 1 : 0;
    }
    for (Index index = 0; index < count; ++index) {
      const Word same = word_where<std::uint8_t>(
          [&](Index lane) { return repeats(bytes + changing[index] + lane, step); });
      positions = list_bits(~same, changing[index], positions);
    }
  }
  return positions;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(InflateKernels, inflate<ByteWriter>, inflate<RunWriter>, find_changes)

} // namespace maskgauge::detail
