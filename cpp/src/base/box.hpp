// Coordinates inside the core: always (z, y, x), with leading axes of length 1 for 1D and 2D.
#pragma once

#include <maskgauge/view.hpp>

#include <algorithm>
#include <array>

namespace maskgauge::detail {

using Point = std::array<Index, 3>;
using Word = std::uint64_t;
inline constexpr Index word_bits = 64;
inline constexpr Word all_bits = ~Word{0};

/// The bits from `begin` up to `end`, both clamped to the word.
constexpr Word bit_range(Index begin, Index end) {
  const auto below = [](Index bit) {
    return bit <= 0 ? Word{0} : bit >= word_bits ? all_bits : (Word{1} << bit) - 1;
  };
  return below(end) & ~below(begin);
}

/// A half-open box of pixels. Its columns are the 64-pixel words that it touches along x.
struct Box {
  Point begin{};
  Point end{};

  [[nodiscard]] constexpr bool empty() const {
    return begin[0] >= end[0] || begin[1] >= end[1] || begin[2] >= end[2];
  }
  [[nodiscard]] constexpr Index length(std::size_t axis) const { return end[axis] - begin[axis]; }
  [[nodiscard]] constexpr Index volume() const {
    return empty() ? 0 : length(0) * length(1) * length(2);
  }
  [[nodiscard]] constexpr Index first_column() const { return begin[2] >> 6; }
  [[nodiscard]] constexpr Index end_column() const { return (end[2] + word_bits - 1) >> 6; }
  /// The bits of a column that lie in the box.
  [[nodiscard]] constexpr Word column_bits(Index column) const {
    return bit_range(begin[2] - column * word_bits, end[2] - column * word_bits);
  }

  [[nodiscard]] constexpr Box grown(const Point& margin) const {
    return empty() ? Box{}
                   : Box{{begin[0] - margin[0], begin[1] - margin[1], begin[2] - margin[2]},
                         {end[0] + margin[0], end[1] + margin[1], end[2] + margin[2]}};
  }
  [[nodiscard]] constexpr Box grown(Index margin) const { return grown({margin, margin, margin}); }

  /// The intersection.
  constexpr Box operator&(const Box& other) const {
    Box both;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      both.begin[axis] = std::max(begin[axis], other.begin[axis]);
      both.end[axis] = std::min(end[axis], other.end[axis]);
    }
    return both.empty() ? Box{} : both;
  }
  /// The smallest box around both.
  constexpr Box operator|(const Box& other) const {
    if (empty() || other.empty()) {
      return empty() ? other : *this;
    }
    Box hull;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      hull.begin[axis] = std::min(begin[axis], other.begin[axis]);
      hull.end[axis] = std::max(end[axis], other.end[axis]);
    }
    return hull;
  }
  bool operator==(const Box&) const = default;
};

constexpr Point operator-(const Point& point) { return {-point[0], -point[1], -point[2]}; }

constexpr Box moved(Box box, const Point& offset) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    box.begin[axis] += offset[axis];
    box.end[axis] += offset[axis];
  }
  return box;
}

/// How many words a bitmap with this box holds.
constexpr Index words_in(const Box& box) {
  return (box.end_column() - box.first_column()) * box.length(0) * box.length(1);
}

/// A bitmap's storage as the kernels see it: for each column, for each z, a line of words along y.
template <class W> struct BitsOf {
  W* words = nullptr;
  Box box;

  /// The word at (z, y) in a column, all within the box. The next y follows it in memory.
  [[nodiscard]] W* at(Index z, Index y, Index column) const {
    return words +
           ((column - box.first_column()) * box.length(0) + z - box.begin[0]) * box.length(1) + y -
           box.begin[1];
  }
  [[nodiscard]] bool has_line(Index z, Index column) const {
    return z >= box.begin[0] && z < box.end[0] && column >= box.first_column() &&
           column < box.end_column();
  }
  /// The same word, or zero outside the box.
  [[nodiscard]] Word word(Index z, Index y, Index column) const {
    return has_line(z, column) && y >= box.begin[1] && y < box.end[1] ? *at(z, y, column) : 0;
  }
};
using Bits = BitsOf<const Word>;

} // namespace maskgauge::detail
