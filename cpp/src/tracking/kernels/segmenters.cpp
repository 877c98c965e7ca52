#include "tracking/kernels/segmenters.hpp"

#include "base/kernels/simd.hpp"

namespace maskgauge::detail {
namespace {

void add_steps(const double* values, Index count, double* sums) {
  constexpr Index lanes = 8; // Fixed, so that every instruction set rounds alike.
  double totals[lanes]{values[0]};
  double squares[lanes]{};
  const auto take = [&](Index index, Index lane) {
    const double step = values[index] - values[index - 1];
    totals[lane] += values[index];
    squares[lane] += step * step;
  };
  Index index = 1;
  for (; index + lanes <= count; index += lanes) {
    for (Index lane = 0; lane < lanes; ++lane) {
      take(index + lane, lane);
    }
  }
  for (; index < count; ++index) {
    take(index, 0);
  }
  for (Index lane = 0; lane < lanes; ++lane) {
    sums[0] += totals[lane];
    sums[1] += squares[lane];
  }
}

void to_log_odds(const double* values, Index count, const LogOdds& odds, float* __restrict out) {
  const LogOdds of = odds;
  for (Index index = 0; index < count; ++index) {
    const double from = (values[index] - of.centre) * of.scale;
    out[index] = static_cast<float>((of.square * from + of.slope) * from + of.offset);
  }
}

void posterior(const float* values, Index count, float* __restrict out) {
  // The logistic less a half is tanh(x / 2) / 2. This Pade form of it is within 1e-4 of that, and
  // unlike a library's exponential, it gives the same bits on every instruction set.
  const auto centred = [](const xsimd::batch<float>& log_odds) {
    using Floats = xsimd::batch<float>;
    const Floats x = xsimd::clip(log_odds * 0.5F, Floats(-4.97F), Floats(4.97F));
    const Floats square = x * x;
    return x * 0.5F * (((square + 378.F) * square + 17325.F) * square + 135135.F) /
           (((square * 28.F + 3150.F) * square + 62370.F) * square + 135135.F);
  };
  constexpr auto lanes = static_cast<Index>(xsimd::batch<float>::size);
  Index index = 0;
  for (; index + lanes <= count; index += lanes) {
    centred(xsimd::load_unaligned(values + index)).store_unaligned(out + index);
  }
  for (; index < count; ++index) {
    out[index] = centred(values[index]).get(0);
  }
}

void blend(const float* const* lines, const float* weights, Index radius, Index count,
           float* __restrict out) {
  for (Index x = 0; x < count; ++x) {
    out[x] = weights[0] * lines[radius][x];
  }
  for (Index offset = 1; offset <= radius; ++offset) {
    const float* before = lines[radius - offset];
    const float* after = lines[radius + offset];
    for (Index x = 0; x < count; ++x) {
      out[x] += weights[offset] * (before[x] + after[x]);
    }
  }
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(SegmenterKernels, add_steps, to_log_odds, posterior, blend)

} // namespace maskgauge::detail
