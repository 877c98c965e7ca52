// Counting bytes with vector adders, on CPUs where that beats incrementing a table.
//
// Bytes are sorted by their top two bits into four queues. A queued byte then stands for one bit of
// a 64-bit word, and those words are added up bit by bit, in binary counters that lie across
// `planes`: a positional population count.
#pragma once

#include "kernels/contrast.hpp"

namespace maskgauge::detail {

/// The bytes of one quarter of the values.
struct ByteQueue {
  static constexpr Index unit = 512;    ///< bytes that are added at once
  static constexpr Index intake = 4096; ///< bytes that are sorted at once

  Index waiting = 0;
  Index units_added = 0;
  alignas(64) std::uint64_t planes[32][8]{};
  alignas(64) std::uint8_t bytes[intake + unit + 64]{};
};

struct ByteAdderKernels {
  /// Whether this CPU can sort bytes in a vector. Without that, the others must not be called.
  bool (*available)();
  /// Adds a multiple of 64 bytes to four queues. Prefetches what follows `upcoming` meanwhile.
  void (*add)(const std::uint8_t* values, Index count, const std::byte* upcoming,
              ByteQueue* queues);
  /// Adds the queues to 256 counts, and empties them.
  void (*drain)(ByteQueue* queues, Count* counts);
};

} // namespace maskgauge::detail
