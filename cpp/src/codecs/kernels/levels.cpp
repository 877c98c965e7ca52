// Plain loops, which the compiler vectorizes for each instruction set.
#include "codecs/kernels/levels.hpp"

#include "base/kernels/simd.hpp"

namespace maskgauge::detail {
namespace {

constexpr unsigned black = 16;
constexpr unsigned span = 235 - black;

template <class T> T above_black(T level, T lowest, T most) {
  const auto above = static_cast<T>((level > lowest ? level : lowest) - lowest);
  return above < most ? above : most;
}

void stretch_bytes(const std::uint8_t* from, Index count, std::uint8_t* to) {
  for (Index x = 0; x < count; ++x) {
    const auto level = above_black<std::uint8_t>(from[x], black, span);
    // The product fits 16 bits, so the division becomes one multiplication of narrow lanes.
    to[x] = static_cast<std::uint8_t>(static_cast<std::uint16_t>(level * 255 + span / 2) / span);
  }
}

void stretch_words(const std::uint16_t* from, Index count, int bits, std::uint16_t* to) {
  const auto extra = static_cast<unsigned>(bits - 8);
  const std::uint32_t white = (256U << extra) - 1;
  const std::uint32_t most = span << extra;
  for (Index x = 0; x < count; ++x) {
    const auto level = above_black<std::uint32_t>(from[x], black << extra, most);
    to[x] = static_cast<std::uint16_t>(((level * white + most / 2) >> extra) / span);
  }
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(LevelKernels, stretch_bytes, stretch_words)

} // namespace maskgauge::detail
