// Plain loops, which the compiler vectorizes for each instruction set.
#include "masks/kernels/resize.hpp"

#include "base/kernels/simd.hpp"

namespace maskgauge::detail {
namespace {

/// Exact where both ends are equal, so that a flat region stays on its side of any threshold.
float between(float first, float second, float share) { return first + share * (second - first); }

void sample(const float* __restrict row, const std::int32_t* lower, const float* share, Index count,
            float* __restrict to) {
  for (Index at = 0; at < count; ++at) {
    to[at] = between(row[lower[at]], row[lower[at] + 1], share[at]);
  }
}

template <class Out>
void blend(const float* first, const float* second, float share, Index count, Out* __restrict to) {
  for (Index at = 0; at < count; ++at) {
    const float level = between(first[at], second[at], share);
    if constexpr (std::is_integral_v<Out>) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): levels are not negative
      to[at] = static_cast<Out>(static_cast<std::int32_t>(level + 0.5F));
    } else {
      to[at] = level;
    }
  }
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(ResizeKernels, sample, blend<float>, blend<std::uint8_t>,
                         blend<std::uint16_t>)

} // namespace maskgauge::detail
