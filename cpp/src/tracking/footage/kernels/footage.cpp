#include "tracking/footage/kernels/footage.hpp"

#include "base/kernels/lanes.hpp"

namespace maskgauge::detail {
namespace {

static_assert(lanes <= most_lanes);

using Ints = xsimd::batch<std::int32_t>;

Floats clamped(const Floats& values, float low, float high) {
  return xsimd::max(xsimd::min(values, Floats(high)), Floats(low));
}

/// Reads planes of one stride at a place between pixels for each lane.
class Sampler {
public:
  XSIMD_INLINE Sampler(const Floats& y, const Floats& x, std::int32_t stride, const Ints& lane)
      : stride_(stride) {
    const Ints row = xsimd::to_int(y);
    const Ints column = xsimd::to_int(x);
    down_ = y - xsimd::to_float(row);
    across_ = x - xsimd::to_float(column);
    index_ = row * stride + column;
    const std::int32_t first_row = xsimd::reduce_min(row);
    const std::int32_t first_column = xsimd::reduce_min(column - lane);
    start_ = first_row * stride + first_column;
    const Ints lower = row - first_row;
    const Ints further = column - lane - first_column;
    is_smooth_ = xsimd::all((lower | further) <= Ints(1));
    is_lower_ = xsimd::batch_bool_cast<float>(lower == Ints(1));
    is_further_ = xsimd::batch_bool_cast<float>(further == Ints(1));
  }

  XSIMD_INLINE Floats operator()(const float* plane) const {
    if (!is_smooth_) {
      const auto along = [&](const float* row) {
        return between(Floats::gather(row, index_), Floats::gather(row + 1, index_), across_);
      };
      return between(along(plane), along(plane + stride_), down_);
    }
    const auto along = [&](Index y) {
      const float* row = plane + start_ + y * stride_;
      const Floats middle = Floats::load_unaligned(row + 1);
      return xsimd::select(is_further_, between(middle, Floats::load_unaligned(row + 2), across_),
                           between(Floats::load_unaligned(row), middle, across_));
    };
    const Floats middle = along(1);
    return xsimd::select(is_lower_, between(middle, along(2), down_),
                         between(along(0), middle, down_));
  }

private:
  static Floats between(const Floats& first, const Floats& second, const Floats& share) {
    return first + share * (second - first);
  }

  Floats down_;
  Floats across_;
  Ints index_;
  Floats::batch_bool_type is_lower_;
  Floats::batch_bool_type is_further_;
  Index stride_;
  Index start_;
  /// Whether the lanes are within a pixel of a row of neighbours, and so need no gather.
  bool is_smooth_;
};

void warp(const Warp& given, std::span<const Plane> sources, std::span<const Plane> outs) {
  const Warp in = given; // A copy, which the stores cannot touch.
  static constexpr std::int32_t counting[most_lanes] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                        8, 9, 10, 11, 12, 13, 14, 15};
  const Ints lane = Ints::load_unaligned(counting);
  const Box box = outs[0].box;
  const Box from = sources[0].box;
  const auto stride = static_cast<std::int32_t>(sources[0].stride);
  // Places are counted from the corner of the rim, so that truncation rounds them down.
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
      const Sampler sample(clamped(near_y - first.y, 0, span.y),
                           clamped(near_x - first.x, 0, span.x), stride, lane);
      const Floats overshoot = xsimd::max(xsimd::abs(near_y - free_y), xsimd::abs(near_x - free_x));
      const auto wanted =
          (overshoot <= Floats(in.overshoot)) & (own_x < Floats(static_cast<float>(box.end[2])));
      for (std::size_t plane = 0; plane < sources.size(); ++plane) {
        const Floats value = sample(sources[plane].at(from.begin[1] - 1, from.begin[2] - 1));
        xsimd::select(wanted, value * in.scale, Floats(in.beyond))
            .store_unaligned(outs[plane].at(y, x));
      }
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
