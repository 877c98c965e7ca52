#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// The pixels of one object in one word of the frame. A word's links form a list.
struct Link {
  Word bits;
  Word covered;         ///< by this link and the rest of its list
  std::uint32_t word;   ///< its place in the frame
  std::uint32_t object; ///< its label's place among the mask's values
  std::uint32_t next;   ///< zero at the end of the list
};

/// A mask as lists of links. Link 0 is empty.
struct Links {
  const Link* links;
  const std::uint32_t* first;            ///< for each word of the frame
  const std::uint32_t* owners = nullptr; ///< if given, each pixel's object plus one, or zero
};

/// A dense table of pairs of labels below 256.
struct Counters {
  std::uint32_t* even;
  std::uint32_t* odd;   ///< for every other pixel; may be the same as `even`
  unsigned row_bits;    ///< a reference's label has no more bits than this
  unsigned column_bits; ///< nor a prediction's than this
};

struct PairKernels {
  /// Sets the bit of each of `count` places where either array differs from its next element, and
  /// of the last. Bits that are set already stay. Returns how many are set.
  Index (*mark_run_ends)(const std::byte* one, const std::byte* other, Index count,
                         int element_bytes, Word* ends);
  /// Lists the places of the set bits. It may write 8 places past the last.
  void (*list_bits)(const Word* words, Index count, std::uint16_t* places);
  /// Copies the bits of the elements at some places.
  void (*gather)(const std::byte* first, int element_bytes, const std::uint16_t* places,
                 Index count, Word* out);
  /// Counts pixel by pixel. The labels fit the table, and `reference` is overwritten.
  void (*count_each)(std::uint16_t* reference, const std::uint16_t* prediction, Index count,
                     const Counters& table);
  /// The same straight from integers of 8 bytes, where counting hides behind waiting for memory.
  /// Returns how many it counted: it stops near the end, or near a label that does not fit.
  Index (*count_wide)(const std::byte* reference, const std::byte* prediction, Index count,
                      const Counters& table);
  /// How many pixels of some links lie in `scored`, which has a word for each of the frame's, or
  /// is null for all.
  Index (*count_links)(const Link* first, const Link* last, const Word* scored);
  /// Adds to `shared`, by the other mask's object, the scored pixels that it shares with the links.
  /// Lists in `met` the objects whose count was zero before, and returns the list's end. `met` has
  /// room for one more than all objects.
  std::uint32_t* (*intersect)(const Link* first, const Link* last, const Word* scored,
                              const Links& other, Index* shared, std::uint32_t* met);
};

} // namespace maskgauge::detail
