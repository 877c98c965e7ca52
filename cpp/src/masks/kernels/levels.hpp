// Reading the levels of a soft mask, of any element type.
#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

/// Rows of adjacent elements. At least 64 can be read from the start of each.
struct LevelRows {
  const std::byte* first = nullptr;
  Index stride = 0; ///< from row to row, in bytes
  Index width = 0;
  Index height = 0;
  ElementType type{};

  template <class T = std::byte> [[nodiscard]] const T* row(Index y) const {
    return reinterpret_cast<const T*>(first + y * stride);
  }
};

/// A level becomes (level - offset) / divisor.
struct LevelScale {
  double offset = 0;
  double divisor = 1;
  /// Whether the last bit matters. If not, a multiplication stands in for the division.
  bool exact = true;
};

inline constexpr std::size_t most_ranks = 255;

struct SoftLevelKernels {
  /// Widens [extent[0], extent[1]] to hold `count` values. False if one is NaN or infinite.
  bool (*extend)(ElementType type, const std::byte* values, Index count, double* extent);
  /// Writes the pixels of `box` in rows that lie `stride` apart. Beyond the frame, which the box
  /// must overlap, the pixels at its edge are repeated.
  void (*scale)(const LevelRows& rows, const Box& box, const LevelScale& scale, float* out,
                Index stride);
  /// Writes 255 for each pixel of a row that is at least `level`, and else 0.
  void (*cut)(const LevelRows& rows, Index y, double level, std::uint8_t* out);
  /// Writes how many of some ascending levels, up to most_ranks, each pixel of a row reaches.
  /// `out` has room for 64 at least.
  void (*rank)(const LevelRows& rows, Index y, const double* levels, Index count,
               std::uint8_t* out);
  /// Packs the bytes of a row that are at least `level` into words that lie `step` apart.
  void (*pack_at_least)(const std::uint8_t* row, Index width, std::uint8_t level, Word* out,
                        Index step);
};

} // namespace maskgauge::detail
