#include "tracking/footage/kernels/footage.hpp"

#include "base/kernels/lanes.hpp"

namespace maskgauge::detail {
namespace {

static_assert(lanes <= most_lanes);

using Ints = xsimd::batch<std::int32_t>;

Floats clamped(const Floats& values, float low, float high) {
  return xsimd::max(xsimd::min(values, Floats(high)), Floats(low));
}

void warp(const Warp& given, const Plane& out) {
  const Warp in = given; // A copy, which the stores cannot touch.
  static constexpr std::int32_t counting[most_lanes] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                        8, 9, 10, 11, 12, 13, 14, 15};
  const Ints lane = Ints::load_unaligned(counting);
  const Box box = out.box;
  const Box& from = in.source.box;
  // Places are counted from the corner of the rim, so that truncation rounds them down.
  const float* corner = in.source.at(from.begin[1] - 1, from.begin[2] - 1);
  const auto stride = static_cast<std::int32_t>(in.source.stride);
  const Position first{static_cast<float>(from.begin[1] - 1),
                       static_cast<float>(from.begin[2] - 1)};
  const Position span{static_cast<float>(from.length(1) + 1),
                      static_cast<float>(from.length(2) + 1)};
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    for (Index x = box.begin[2]; x < box.end[2]; x += lanes) {
      const Floats own_x = xsimd::to_float(lane + static_cast<std::int32_t>(x));
      const Floats free_y = static_cast<float>(y) + Floats::load_unaligned(in.flow_y.at(y, x));
      const Floats free_x = own_x + Floats::load_unaligned(in.flow_x.at(y, x));
      const Floats near_y = clamped(free_y, 0, in.last.y);
      const Floats near_x = clamped(free_x, 0, in.last.x);
      const Floats place_y = clamped(near_y - first.y, 0, span.y);
      const Floats place_x = clamped(near_x - first.x, 0, span.x);
      const Ints row = xsimd::to_int(place_y);
      const Ints column = xsimd::to_int(place_x);
      const Ints index = row * stride + column;
      const std::int32_t start = index.first();
      // Where the flow is smooth the lanes read neighbours, and need no gather.
      const bool in_a_row = xsimd::all(index == lane + start);
      const auto read = [&](std::int32_t offset) {
        return in_a_row ? Floats::load_unaligned(corner + start + offset)
                        : Floats::gather(corner + offset, index);
      };
      const Floats across = place_x - xsimd::to_float(column);
      const auto along = [&](std::int32_t offset) {
        const Floats left = read(offset);
        return left + across * (read(offset + 1) - left);
      };
      const Floats top = along(0);
      const Floats value = top + (place_y - xsimd::to_float(row)) * (along(stride) - top);
      const Floats overshoot = xsimd::max(xsimd::abs(near_y - free_y), xsimd::abs(near_x - free_x));
      const auto wanted =
          (overshoot <= Floats(in.overshoot)) & (own_x < Floats(static_cast<float>(box.end[2])));
      xsimd::select(wanted, value * in.scale, Floats(in.beyond)).store_unaligned(out.at(y, x));
    }
  }
}

void weigh(const Neighbourhood& around, float doubt, const Plane& mean, const Plane& trust) {
  const Box box = mean.box;
  const Floats scale(0.25F / (around.tolerance * around.tolerance));
  const Floats padding(doubt * static_cast<float>(around.taps.size()));
  const Index colour_stride = around.other[0].stride;
  const Index value_stride = around.values.stride;
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    for (Index x = box.begin[2]; x < box.end[2]; x += lanes) {
      Floats own[3];
      const float* other[3];
      for (int channel = 0; channel < 3; ++channel) {
        own[channel] = Floats::load_unaligned(around.own[channel].at(y, x));
        other[channel] = around.other[channel].at(y, x);
      }
      const float* values = around.values.at(y, x);
      Floats sum(0);
      Floats weights(0);
      for (const Tap& tap : around.taps) {
        const auto squared = [&](int channel) {
          const Floats step =
              own[channel] - Floats::load_unaligned(other[channel] + tap.y * colour_stride + tap.x);
          return step * step;
        };
        Floats weight = xsimd::max(1.F - (squared(0) + squared(1) + squared(2)) * scale, Floats(0));
        weight *= weight;
        weight *= weight;
        sum += weight * Floats::load_unaligned(values + tap.y * value_stride + tap.x);
        weights += weight;
      }
      const Floats total = weights + padding;
      (sum / total).store_unaligned(mean.at(y, x));
      (weights / total).store_unaligned(trust.at(y, x));
    }
  }
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(FootageKernels, warp, weigh)

} // namespace maskgauge::detail
