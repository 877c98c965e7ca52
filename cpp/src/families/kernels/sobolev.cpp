#include "families/kernels/sobolev.hpp"

#include "base/kernels/lanes.hpp"

#include <bit>

namespace maskgauge::detail {
namespace {

/// The neighbours that numpy.gradient takes along one axis: one-sided at the frame's edge.
struct Stencil {
  Stencil(const SobolevBand& band, std::size_t axis, Index at)
      : back(at > 0 ? -band.reference.stride[axis] : 0),
        forth(at + 1 < band.size[axis] ? band.reference.stride[axis] : 0),
        scale((back != 0 && forth != 0 ? 0.5F : 1) / band.step[axis]) {}
  Index back;
  Index forth;
  float scale;
};

struct Accumulator {
  Doubles values{0};
  Doubles gradients{0};
  Index pixels = 0;

  void add_word(const SobolevBand& band, Index z, Index y, Index column, Word candidates) {
    const Stencil along_z(band, 0, z);
    const Stencil along_y(band, 1, y);
    const Word beside = band.beside.word(z, y, column);
    const Index base = column * word_bits;
    const Word at_left = bit_range(-base, 1 - base);
    const Word at_right = bit_range(band.size[2] - 1 - base, band.size[2] - base);

    for (int shift = 0; shift < word_bits; shift += lanes) {
      Word bits = candidates >> shift & all_lanes;
      if (bits == 0) {
        continue;
      }
      const float* one = band.reference.at(z, y, base + shift);
      const float* other = band.prediction.at(z, y, base + shift);
      const auto difference = [&](Index offset) {
        return Floats::load_unaligned(one + offset) - Floats::load_unaligned(other + offset);
      };
      const Floats nearer = xsimd::min(xsimd::abs(Floats::load_unaligned(one)),
                                       xsimd::abs(Floats::load_unaligned(other)));
      bits &= (nearer <= Floats(band.width)).mask() | beside >> shift;

      const Floats centre = difference(0);
      const auto left = lanes_of(at_left >> shift & all_lanes);
      const auto right = lanes_of(at_right >> shift & all_lanes);
      // At the ends of a word, one lane's neighbour lies in another column.
      const auto neighbours = [&](Index side, Word at_end) {
        const Word crossing = bits & at_end >> shift;
        return crossing == 0 ? difference(side)
                             : xsimd::select(lanes_of(crossing),
                                             difference(side * (1 + band.reference.column_gap)),
                                             difference(side));
      };
      const Floats dx =
          (xsimd::select(right, centre, neighbours(1, Word{1} << 63)) -
           xsimd::select(left, centre, neighbours(-1, 1))) *
          xsimd::select(left | right, Floats(1 / band.step[2]), Floats(0.5F / band.step[2]));
      const Floats dy = (difference(along_y.forth) - difference(along_y.back)) * along_y.scale;
      const Floats dz = (difference(along_z.forth) - difference(along_z.back)) * along_z.scale;
      values += widened_sum(centre * centre, bits);
      gradients += widened_sum(dx * dx + dy * dy + dz * dz, bits);
      pixels += std::popcount(bits);
    }
  }
};

SobolevSums sum(const SobolevBand& band) {
  const Box box = band.candidates.box;
  Accumulator sums;
  for (Index z = box.begin[0]; z < box.end[0]; ++z) {
    for (Index y = box.begin[1]; y < box.end[1]; ++y) {
      for (Index column = box.first_column(); column < box.end_column(); ++column) {
        if (const Word candidates = *band.candidates.at(z, y, column); candidates != 0) {
          sums.add_word(band, z, y, column, candidates);
        }
      }
    }
  }
  return {xsimd::reduce_add(sums.values), xsimd::reduce_add(sums.gradients), sums.pixels};
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(SobolevKernels, sum)

} // namespace maskgauge::detail
