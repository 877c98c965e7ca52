// Powers and logarithms with the same bits on every instruction set. Those of xsimd differ, since
// they fuse multiplications and additions wherever the CPU can. For kernel sources only.
#pragma once

#include "base/kernels/lanes.hpp"

#include <bit>
#include <numbers>

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

/// 2 to a power from -100 to 0, within 3e-7.
inline Floats power_of_two(const Floats& exponent) {
  const auto whole = xsimd::to_int(exponent - 0.5F);
  const Floats x = (exponent - xsimd::to_float(whole)) * std::numbers::ln2_v<float>;
  const Floats square = x * x;
  const Floats series =
      (1.F + x) + square * ((1.F / 2 + x * (1.F / 6)) +
                            square * ((1.F / 24 + x * (1.F / 120)) + square * (1.F / 720)));
  return series * xsimd::bitwise_cast<float>((whole + 127) << 23);
}

/// The natural logarithm of a positive normal number, within 3e-7 of its size.
inline Floats logarithm(const Floats& value) {
  // The value is split into a power of two and a factor within a square root of 2 from 1.
  constexpr auto least_factor = std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2);
  const auto bits = xsimd::bitwise_cast<std::int32_t>(value);
  const auto exponent = (bits - least_factor) >> 23;
  const Floats factor = xsimd::bitwise_cast<float>(bits - (exponent << 23));
  // ln(factor) = 2 * artanh(x)
  const Floats x = (factor - 1.F) / (factor + 1.F);
  const Floats square = x * x;
  const Floats series =
      2.F + square * (2.F / 3 + square * (2.F / 5 + square * (2.F / 7 + square * (2.F / 9))));
  return xsimd::to_float(exponent) * std::numbers::ln2_v<float> + x * series;
}

} // namespace
} // namespace maskgauge::detail
