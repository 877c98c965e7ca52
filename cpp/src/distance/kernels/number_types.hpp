// The two kinds of number in which the distance transform works. Only kernels/nearest.cpp includes
// this.
#pragma once

#include "base/kernels/lanes.hpp"

#include <limits>

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

using Ints = xsimd::batch<std::int32_t>;
using Shorts = xsimd::batch<std::uint16_t>;
constexpr float infinity = std::numeric_limits<float>::infinity();

struct Range {
  Index first;
  Index last;
};

/// For any spacing and any distance.
struct InFloats {
  using Number = float;
  using Vector = Floats;
  using Square = float; ///< an element of a table of squares
  using Places = Ints;
  static constexpr Index width = Vector::size;
  static constexpr Number farthest = infinity;
  static constexpr Number most = infinity;

  static Vector spread(Square square) { return {square}; }
  static Vector add(const Vector& one, const Vector& other) { return one + other; }
  /// The lanes of `bits` that are above the limit, for `any`.
  static Word above(const Vector& values, const Vector& limit, Word bits) {
    return (values > limit).mask() & bits;
  }
  static bool any(Word chosen) { return chosen != 0; }
  static Range range_of(const Places& places) {
    return {xsimd::reduce_min(places), xsimd::reduce_max(places) + 1};
  }
};

/// For square pixels, with twice the lanes. Distances are exact below `farthest`, and all others
/// come out as that or more.
struct InShorts {
  using Number = std::uint16_t;
  using Vector = Shorts;
  using Square = std::uint32_t; ///< in both halves, which is quicker to spread over a vector
  using Places = Shorts;
  static constexpr Index width = Vector::size;
  static constexpr Number farthest = 255;
  static constexpr Number most = std::numeric_limits<Number>::max();

  static Vector spread(Square square) {
    return xsimd::bitwise_cast<Number>(xsimd::batch<Square>(square));
  }
  static Vector add(const Vector& one, const Vector& other) { return xsimd::sadd(one, other); }
  static Vector above(const Vector& values, const Vector& limit, Word bits) {
    const Vector excess = xsimd::ssub(values, limit);
    if constexpr (width > 16) {
      return xsimd::select(Vector::batch_bool_type::from_mask(bits), excess, Vector(0));
    } else {
      alignas(64) static constexpr Number lane_bits[32] = {
          1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
      return xsimd::min(excess,
                        Vector(static_cast<Number>(bits)) & Vector::load_aligned(lane_bits));
    }
  }
  static bool any(const Vector& chosen) { return !xsimd::all(chosen == Vector(0)); }
  static Range range_of(const Places& places) {
    const auto pairs = xsimd::bitwise_cast<std::uint32_t>(places);
    const Ints even = xsimd::bitwise_cast<std::int32_t>(pairs & 0xffffU);
    const Ints odd = xsimd::bitwise_cast<std::int32_t>(pairs >> 16);
    return {xsimd::reduce_min(xsimd::min(even, odd)), xsimd::reduce_max(xsimd::max(even, odd)) + 1};
  }
};

} // namespace
} // namespace maskgauge::detail
