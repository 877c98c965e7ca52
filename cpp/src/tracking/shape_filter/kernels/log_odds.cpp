#include "tracking/shape_filter/kernels/log_odds.hpp"

#include "base/kernels/exponential.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace maskgauge::detail {
namespace {

/// The probability whose log-odds are -certain.
constexpr float least_probability = 3.3535013e-4F;

/// The last vector of a row, padded with zeros.
Floats load_rest(const float* values, Index count) {
  float padded[lanes] = {};
  std::memcpy(padded, values, static_cast<std::size_t>(count) * sizeof(float));
  return Floats::load_unaligned(padded);
}

template <class Function>
void transform(const float* values, Index count, float* out, Function function) {
  Index index = 0;
  for (; index + lanes <= count; index += lanes) {
    function(Floats::load_unaligned(values + index)).store_unaligned(out + index);
  }
  float rest[lanes];
  function(load_rest(values + index, count - index)).store_unaligned(rest);
  std::memcpy(out + index, rest, static_cast<std::size_t>(count - index) * sizeof(float));
}

Floats clipped(Floats values) {
  return xsimd::min(xsimd::max(values, Floats(-certain)), Floats(certain));
}

using Bytes = xsimd::batch<std::uint8_t>;
/// Distances from this one on are all clipped alike.
constexpr std::uint8_t far = static_cast<std::uint8_t>(certain) + 1;
/// Set in a byte for a pixel inside the mask. The other bits hold a distance.
constexpr std::uint8_t inside_bit = 0x80;

struct SpreadBits {
  std::uint8_t bytes[256][8]{};
  constexpr SpreadBits() {
    for (int bit = 0; bit < 256 * 8; ++bit) {
      bytes[bit / 8][bit % 8] = (bit / 8 >> bit % 8 & 1) != 0 ? inside_bit : 0;
    }
  }
};

/// The distance along a column to the other class, by way of the pixel before.
Bytes next_distance(Bytes side, Bytes before) {
  const Bytes further = xsimd::min((before & Bytes(~inside_bit & 0xFF)) + Bytes(1), Bytes(far));
  return xsimd::select((before & Bytes(inside_bit)) == side, further, Bytes(1));
}

/// Exact, like Nearest. But squares up to the clip fit in a byte, which is several times as fast.
void soften(const Bits& mask, const Plane& out, std::uint8_t* scratch) {
  static constexpr SpreadBits spread;
  const Box box = out.box;
  const Index stride = soften_stride(box);
  const Index span = stride - 2 * word_bits;
  const Index first = box.begin[2] - box.first_column() * word_bits;
  const Index width = box.length(2);
  std::uint8_t* const rows = scratch + word_bits;
  std::uint8_t* const below = rows + box.length(1) * stride;
  std::uint8_t* const to_inside = below + stride;
  std::uint8_t* const to_outside = to_inside + stride;
  std::uint8_t* const squares = to_outside + stride;

  for (Index y = 0; y < box.length(1); ++y) {
    std::uint8_t* row = rows + y * stride;
    for (Index x = 0; x < span; x += word_bits) {
      const Word word = mask.word(0, box.begin[1] + y, box.first_column() + x / word_bits);
      for (Index bit = 0; bit < word_bits; bit += 8) {
        std::memcpy(row + x + bit, spread.bytes[word >> bit & 0xFF], 8);
      }
    }
    for (Index x = 0; x < span; x += Index{Bytes::size}) {
      const Bytes side = Bytes::load_unaligned(row + x);
      const Bytes above = y > 0 ? Bytes::load_unaligned(row + x - stride) : side | Bytes(far);
      (side | next_distance(side, above)).store_unaligned(row + x);
    }
  }

  std::memcpy(below, below - stride, static_cast<std::size_t>(span));
  std::memset(to_inside - word_bits, far * far, static_cast<std::size_t>(2 * stride));
  for (Index y = box.length(1) - 1; y >= 0; --y) {
    const std::uint8_t* row = rows + y * stride;
    for (Index x = 0; x < span; x += Index{Bytes::size}) {
      const Bytes own = Bytes::load_unaligned(row + x);
      const Bytes side = own & Bytes(inside_bit);
      const Bytes least =
          xsimd::min(own ^ side, next_distance(side, Bytes::load_unaligned(below + x)));
      (side | least).store_unaligned(below + x);
      const auto inside = side != Bytes(0);
      xsimd::select(inside, Bytes(0), least * least).store_unaligned(to_inside + x);
      xsimd::select(inside, least * least, Bytes(0)).store_unaligned(to_outside + x);
    }
    // The frame's edge is not a contour.
    std::memset(to_outside + first - far, far * far, far);
    std::memset(to_outside + first + width, far * far, far);
    for (Index x = 0; x < span; x += Index{Bytes::size}) {
      const auto nearest = [x](const std::uint8_t* line) {
        Bytes least = Bytes::load_unaligned(line + x);
        for (int step = 1; step < far; ++step) {
          const Bytes either = xsimd::min(Bytes::load_unaligned(line + x - step),
                                          Bytes::load_unaligned(line + x + step));
          least = xsimd::min(least, either + Bytes(static_cast<std::uint8_t>(step * step)));
        }
        return least;
      };
      const Bytes side = Bytes::load_unaligned(row + x) & Bytes(inside_bit);
      (side | nearest(to_inside) | nearest(to_outside)).store_unaligned(squares + x);
    }
    float* __restrict values = out.at(box.begin[1] + y, box.begin[2]);
    for (Index x = 0; x < width; ++x) {
      const int code = squares[first + x];
      const float depth = sqrtf(static_cast<float>(code & ~inside_bit)) - 0.5F;
      values[x] = (depth < certain ? depth : certain) * static_cast<float>((code >> 7) * 2 - 1);
    }
  }
}

RowSurvey survey(const float* probabilities, Index count) {
  xsimd::batch_bool<float> soft(false);
  xsimd::batch_bool<float> invalid(false);
  RowSurvey found{.begin = count};
  for (Index index = 0; index < count; index += lanes) {
    const Floats value = index + lanes <= count ? Floats::load_unaligned(probabilities + index)
                                                : load_rest(probabilities + index, count - index);
    soft = soft | !((value <= Floats(0.F)) | (value >= Floats(1.F)));
    invalid = invalid | !((value >= Floats(0.F)) & (value <= Floats(1.F)));
    if (const Word possible = (value > Floats(least_probability)).mask(); possible != 0) {
      found.begin = found.end == 0 ? index + std::countr_zero(possible) : found.begin;
      found.end = index + word_bits - std::countl_zero(possible);
    }
  }
  found.soft = xsimd::any(soft);
  found.invalid = xsimd::any(invalid);
  return found;
}

void to_log_odds(const float* probabilities, Index count, float* out) {
  transform(probabilities, count, out, [](Floats value) {
    const Floats least(least_probability);
    if (xsimd::all((value <= least) | (value >= Floats(1.F)))) {
      return xsimd::select(value > least, Floats(certain), Floats(-certain));
    }
    const Floats odds = xsimd::max(value, least) / xsimd::max(1.F - value, least / 2);
    return xsimd::select(value > least, clipped(logarithm(odds)), Floats(-certain));
  });
}

void to_probabilities(const float* log_odds, Index count, float* out) {
  transform(log_odds, count, out, [](Floats value) {
    const Floats lesser_odds =
        power_of_two(xsimd::abs(clipped(value)) * -std::numbers::log2e_v<float>);
    Floats probability =
        xsimd::select(value > Floats(0.F), Floats(1.F), lesser_odds) / (1.F + lesser_odds);
    // Rounding must not part the mask from probability > 0.5.
    probability = xsimd::select(value > Floats(0.F), xsimd::max(probability, Floats(above_half)),
                                xsimd::min(probability, Floats(0.5F)));
    probability = xsimd::select(value >= Floats(certain), Floats(1.F), probability);
    return xsimd::select(value <= Floats(-certain), Floats(0.F), probability);
  });
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(LogOddsKernels, soften, survey, to_log_odds, to_probabilities)

} // namespace maskgauge::detail
