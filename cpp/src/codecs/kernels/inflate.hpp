#pragma once

#include <maskgauge/view.hpp>

namespace maskgauge::detail {

/// One of DEFLATE's prefix codes (RFC 1951, section 3.2.2).
struct PrefixCode {
  static constexpr int longest = 15;
  static constexpr int most_symbols = 288;
  static constexpr int most_table_bits = 10;

  /// An entry is a value times 2^16, plus a flag, the code's length times 2^8, and the number of
  /// bits that the code and its extra bits take. An entry with no flag is a length or a distance.
  static constexpr std::uint32_t literal = 1U << 12;
  static constexpr std::uint32_t end_of_block = 1U << 13;
  static constexpr std::uint32_t invalid = 1U << 14;
  static constexpr std::uint32_t not_in_table = 1U << 15;

  std::uint32_t table[1 << most_table_bits]; ///< by the stream's next bits
  std::uint32_t table_mask;
  std::uint32_t sorted[most_symbols]; ///< the entries, in the order of their codes
  std::int32_t count_of_length[longest + 1];
};

/// The next `count` bits of the stream are the low bits of `bits`, and the rest start at `next`.
struct BitStream {
  /// How many readable bytes must follow `end`.
  static constexpr Index padding = 32;

  const std::uint8_t* next;
  const std::uint8_t* end;
  std::uint64_t bits;
  std::uint32_t count;
};

// These are static, so that the code for each instruction set keeps its own copy.

/// Brings the count of bits to 56 at least. Call it only while `next` is within 16 bytes of `end`.
static inline void refill(BitStream& stream) {
  const auto byte = [&](int index) { return std::uint64_t{stream.next[index]} << (8 * index); };
  // Compilers make one load of this.
  stream.bits |= (byte(0) | byte(1) | byte(2) | byte(3) | byte(4) | byte(5) | byte(6) | byte(7))
                 << stream.count;
  stream.next += (63 - stream.count) >> 3;
  stream.count |= 56;
}

static inline void drop_bits(BitStream& stream, std::uint32_t count) {
  stream.bits >>= count;
  stream.count -= count;
}

/// The entry of the code that `bits` start with.
static inline std::uint32_t look_up(const PrefixCode& code, std::uint64_t bits) {
  const std::uint32_t entry = code.table[bits & code.table_mask];
  if ((entry & PrefixCode::not_in_table) == 0) [[likely]] {
    return entry;
  }
  std::int32_t shorter = 0; // how many codes are shorter than `length`
  std::int32_t rank = 0;    // of the bits so far, among the patterns that no shorter code starts
  for (int length = 1; length <= PrefixCode::longest; ++length, bits >>= 1) {
    rank = 2 * rank + static_cast<std::int32_t>(bits & 1);
    if (rank < code.count_of_length[length]) {
      return code.sorted[shorter + rank];
    }
    rank -= code.count_of_length[length];
    shorter += code.count_of_length[length];
  }
  return PrefixCode::invalid;
}

/// Where inflated bytes go. Copies may reach back to `begin`.
struct InflatedBytes {
  /// How far past `goal` a kernel may write or read, and how far before `begin` it may read.
  static constexpr Index slack = 2048;

  std::uint8_t* begin;
  std::uint8_t* next;
  const std::uint8_t* goal;
};

/// Equal bytes, or equal pixels, from the end of the run before.
struct EqualRun {
  std::int32_t end;
  std::uint32_t bytes; ///< the first in the lowest bits
};

/// Inflated bytes as runs. The first run may be empty.
struct InflatedRuns {
  /// How many runs past `full` a kernel may write.
  static constexpr Index slack = 260;
  static constexpr int block_shift = 9; ///< so that a copy starts in each block
  static constexpr int blocks = 128;    ///< more than a copy can reach back

  EqualRun* last;
  const EqualRun* full;
  std::int32_t goal;
  /// For each of the latest blocks of bytes, in a ring: a run that starts at or shortly before it.
  const EqualRun** before_block;
};

enum class InflateStop : std::uint8_t { goal, end_of_block, end_of_input, bad_code, bad_distance };

struct InflateKernels {
  /// Decodes a compressed block until it ends, or the output reaches its goal.
  InflateStop (*inflate_bytes)(BitStream& stream, const PrefixCode& lengths,
                               const PrefixCode& distances, InflatedBytes& output);
  /// The same, and it also stops as at its goal when the output is full.
  InflateStop (*inflate_runs)(BitStream& stream, const PrefixCode& lengths,
                              const PrefixCode& distances, InflatedRuns& output);
  /// Lists the positions in inflated bytes that differ from the byte `step` before, and returns the
  /// end of the list. It may start and end with positions outside `size`: up to 256 more in all.
  std::int32_t* (*find_changes)(const std::uint8_t* bytes, Index size, Index step,
                                std::int32_t* positions);
};

} // namespace maskgauge::detail
