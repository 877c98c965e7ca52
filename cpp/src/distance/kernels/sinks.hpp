// What becomes of the distances that a search finds. Only kernels/nearest.cpp includes this.
//
// A sink is called with the first pixel of a tile and the axis along which the tile runs. It
// returns a function that takes each row's number, squared distances and wanted lanes, and a sum to
// add to.
#pragma once

#include "base/kernels/lanes.hpp"
#include "distance/kernels/nearest.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace { // NOLINT(misc-anonymous-namespace-in-header): one copy per instruction set

/// Writes to a window: at the wanted lanes, or with `everywhere` at all.
struct WindowSink {
  const FloatWindow& out;
  const DistanceForm& form;
  bool everywhere;

  XSIMD_INLINE auto operator()(const Point& at, std::size_t axis) const {
    const Word within = bit_range(out.box.begin[2] - at[2], out.box.end[2] - at[2]) & all_lanes;
    const Index skipped = std::max<Index>(out.box.begin[2] - at[2], 0);
    return [first = out.at(at[0], at[1], at[2] + skipped), step = out.stride[axis], within, skipped,
            stride = out.stride[2], whole = out.stride[2] == 1 && within == all_lanes,
            always = everywhere ? all_lanes : 0,
            own = form](Index row, const Floats& squared, Word wanted, Doubles& /*sum*/) {
      const Floats values = own.squared ? squared * own.scale * own.scale
                                        : xsimd::sqrt(squared) * own.scale + own.offset;
      const Word bits = wanted | always;
      float* place = first + row * step;
      if (!whole) {
        scatter(values, bits & within, place, skipped, stride);
      } else if (bits == all_lanes) {
        prefetch(place, 128);
        values.store_unaligned(place);
      } else if (bits != 0) {
        prefetch(place, 128);
        xsimd::select(lanes_of(bits), values, Floats::load_unaligned(place)).store_unaligned(place);
      }
    };
  }

  static void scatter(Floats values, Word bits, float* place, Index skipped, Index stride) {
    alignas(64) float stored[lanes];
    values.store_aligned(stored);
    for (; bits != 0; bits &= bits - 1) {
      place[(std::countr_zero(bits) - skipped) * stride] = stored[std::countr_zero(bits)];
    }
  }
};

/// Sets the wanted pixels whose squared distance is below the rival's.
struct NearerSink {
  const FloatWindow& rival;
  const BitsOf<Word>& out;

  XSIMD_INLINE auto operator()(const Point& at, std::size_t axis) const {
    return [rivals = rival.at(at[0], at[1], at[2]), step = rival.stride[axis],
            words = out.at(at[0], at[1], at[2] >> 6), word_step = axis == 0 ? out.box.length(1) : 1,
            shift = at[2] & 63](Index row, const Floats& squared, Word wanted, Doubles& /*sum*/) {
      const Word nearer = (squared < Floats::load_unaligned(rivals + row * step)).mask();
      words[row * word_step] |= (wanted & nearer) << shift;
    };
  }
};

/// Keeps a column's squared distances row by row, and with `sums` adds up the wanted distances.
/// Results arrive in an order that depends on the vectors' width, and leave in one that does not.
template <bool sums> class ColumnSink {
public:
  /// `memory` has a spare row before and after the column's.
  ColumnSink(const Box& box, float* memory)
      : origin_(box.begin), height_(box.length(1)), rows_(memory + word_bits) {}

  XSIMD_INLINE auto operator()(const Point& at, std::size_t axis) const {
    return [first = row_at(at[0], at[1]) + (at[2] & 63),
            step = (axis == 0 ? height_ : 1) * word_bits](Index row, const Floats& squared,
                                                          Word wanted, Doubles& sum) {
      squared.store_aligned(first + row * step);
      if (sums) {
        sum += widened_sum(xsimd::sqrt(squared), wanted);
      }
    };
  }

  /// Writes the squared distances of the chosen pixels, in the order of their bits.
  void collect(const Bits& chosen, Index column, float* out) const {
    // Runs are copied in whole vectors, so they are packed here first, ahead of the unread rows.
    float* const first = rows_ - word_bits;
    float* end = first;
    const Index height = chosen.box.length(1);
    for (Index z = chosen.box.begin[0]; chosen.has_line(z, column); ++z) {
      const Word* words = chosen.at(z, chosen.box.begin[1], column);
      const float* values = row_at(z, chosen.box.begin[1]);
      for (Index y = 0; y < height; ++y, values += word_bits) {
        for (Word rest = words[y]; rest != 0; rest &= rest + (rest & (0 - rest))) {
          const int start = std::countr_zero(rest);
          const int length = std::countr_one(rest >> start);
          Index done = 0;
          do { // Most runs need one round, which makes the branch predictable.
            for (const Index last = done + 16; done < last; done += lanes) {
              Floats::load_unaligned(values + start + done).store_unaligned(end + done);
            }
          } while (done < length);
          end += length;
        }
      }
    }
    std::memcpy(out, first, static_cast<std::size_t>(end - first) * sizeof(float));
  }

private:
  [[nodiscard]] float* row_at(Index z, Index y) const {
    return rows_ + ((z - origin_[0]) * height_ + y - origin_[1]) * word_bits;
  }

  Point origin_;
  Index height_;
  float* rows_;
};

} // namespace
} // namespace maskgauge::detail
