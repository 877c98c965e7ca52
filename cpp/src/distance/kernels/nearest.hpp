#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// Strided floats over a box, addressed in frame coordinates.
struct FloatWindow {
  float* first = nullptr; ///< the pixel at box.begin
  Box box;
  Point stride{};
  /// Added at each step from a column of 64 pixels to the next.
  Index column_gap = 0;

  [[nodiscard]] float* at(Index z, Index y, Index x) const {
    return first + (z - box.begin[0]) * stride[0] + (y - box.begin[1]) * stride[1] +
           (x - box.begin[2]) * stride[2] + ((x >> 6) - box.first_column()) * column_gap;
  }
};

/// What is written for a distance d: d * scale + offset, or d * d * scale * scale.
struct DistanceForm {
  float scale = 1;
  float offset = 0;
  bool squared = false;
};

/// How far past a frame's length the tables of squares must reach.
inline constexpr Index squares_margin = 32;

struct Search {
  Bits targets;
  /// Without words: every pixel of the box.
  Bits queries;
  bool volume;
  float step_x;
  /// (k * step)^2 at index k, negative too.
  const float* squares_z;
  const float* squares_y;
  /// Memory that all threads share.
  std::byte* index;
  /// Whether the scratch memory needs room for `gather` or `sum`.
  bool gathers;
};

/// Once the index is built, each call works on one column of the queries, in a thread's own
/// scratch.
struct NearestKernels {
  Index (*index_bytes)(const Search& search);
  void (*build_index)(const Search& search);
  Index (*scratch_bytes)(const Search& search);
  void (*write)(const Search& search, std::byte* scratch, Index column, const FloatWindow& out,
                const DistanceForm& form);
  /// Sets in `out` the queries whose squared distance is below that in `rival`, a window by
  /// columns.
  void (*mark_nearer)(const Search& search, std::byte* scratch, Index column,
                      const FloatWindow& rival, const BitsOf<Word>& out);
  /// Writes the queries' squared distances, in the order of their bits.
  void (*gather)(const Search& search, std::byte* scratch, Index column, float* out);
  /// The sum of the queries' distances. It also gathers those that are in `kept`.
  double (*sum)(const Search& search, std::byte* scratch, Index column, const Bits& kept,
                float* out);
};

} // namespace maskgauge::detail
