#include "families/perceptual/kernels/perceptual.hpp"

#include "base/kernels/lanes.hpp"

#include <bit>
#include <cmath>

namespace maskgauge::detail {
namespace {

/// Element i of a list goes to partial result i % 16, whatever the vectors' width.
constexpr Index partials = 16;

/// Calls visit(partial, value) for each value.
template <class Visit> void deal_out(const float* values, Index count, Visit visit) {
  Index done = 0;
  for (; done + partials <= count; done += partials) {
    for (Index partial = 0; partial < partials; ++partial) {
      visit(partial, double{values[done + partial]});
    }
  }
  for (Index partial = 0; partial < count - done; ++partial) {
    visit(partial, double{values[done + partial]});
  }
}

void take_roots(float* values, Index count) {
  for (Index index = 0; index < count; ++index) {
    values[index] = sqrtf(values[index]);
  }
}

double sum(const float* values, Index count) {
  double sums[partials] = {};
  deal_out(values, count, [&](Index partial, double value) { sums[partial] += value; });
  double total = 0;
  for (const double each : sums) {
    total += each;
  }
  return total;
}

double sum_logs(const float* values, Index count, double scale, double offset) {
  // One logarithm serves all factors, since their products' exponents are counted apart.
  constexpr Index block = 8 * partials;
  constexpr int mantissa_bits = 52;
  constexpr Word exponent_of_one = 1023;
  double products[partials];
  for (double& product : products) {
    product = 1;
  }
  Word exponents = 0;
  for (Index done = 0; done < count; done += block) {
    deal_out(values + done, std::min(block, count - done),
             [&](Index partial, double value) { products[partial] *= offset + scale * value; });
    for (double& product : products) {
      const Word exponent = (std::bit_cast<Word>(product) >> mantissa_bits) - exponent_of_one;
      product = std::bit_cast<double>(std::bit_cast<Word>(product) - (exponent << mantissa_bits));
      exponents += exponent;
    }
  }
  double rest = 1;
  for (const double product : products) {
    rest *= product;
  }
  return static_cast<double>(exponents) * std::log(2.0) + std::log(rest);
}

void deepen(float* depths, const float* squared, Index count, float cap) {
  for (Index index = 0; index < count; ++index) {
    const float distance = sqrtf(squared[index]);
    const float capped = distance < cap ? distance : cap;
    depths[index] = capped > depths[index] ? capped : depths[index];
  }
}

/// The sum of the positions of a word's set bits.
Index sum_of_positions(Word word) {
  // The masks hold the positions that have bit 0 set, bit 1, and so on.
  constexpr Word masks[] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                            0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
  Index total = 0;
  for (int bit = 0; bit < 6; ++bit) {
    total += Index{std::popcount(word & masks[bit])} << bit;
  }
  return total;
}

Geometry geometry(const Bits& mask, const Box& frame) {
  const Box box = mask.box;
  Geometry found;
  // Each pixel has six faces, less those that it shares with another one or with the frame's edge.
  Index shared = 0;
  Index at_edge = 0;
  for (Index column = box.first_column(); column < box.end_column(); ++column) {
    const Word first_pixel = column == 0 ? 1 : 0;
    const Word last_pixel = frame.column_bits(column) & ~(frame.column_bits(column) >> 1) &
                            (column + 1 == frame.end_column() ? all_bits : 0);
    for (Index z = box.begin[0]; z < box.end[0]; ++z) {
      const Word* line = mask.at(z, box.begin[1], column);
      const Word* left =
          column > box.first_column() ? mask.at(z, box.begin[1], column - 1) : nullptr;
      const Word* before = z > box.begin[0] ? line - box.length(1) : nullptr;
      Index area = 0;
      Word above = 0;
      for (Index row = 0; row < box.length(1); above = line[row++]) {
        const Word word = line[row];
        if (word == 0) {
          continue;
        }
        const Index count = std::popcount(word);
        area += count;
        found.moments[1] += count * (box.begin[1] + row);
        found.moments[2] += sum_of_positions(word);
        shared += std::popcount(word & (word << 1 | (left != nullptr ? left[row] >> 63 : 0))) +
                  std::popcount(word & above) +
                  (before != nullptr ? std::popcount(word & before[row]) : 0);
        at_edge += static_cast<Index>(word & first_pixel) + ((word & last_pixel) != 0 ? 1 : 0);
      }
      found.area += area;
      found.moments[0] += area * z;
      found.moments[2] += area * column * word_bits;
      at_edge += (z == 0 ? area : 0) + (z + 1 == frame.end[0] ? area : 0) +
                 std::popcount(mask.word(z, 0, column)) +
                 std::popcount(mask.word(z, frame.end[1] - 1, column));
    }
  }
  found.faces = 6 * found.area - 2 * shared - at_edge;
  return found;
}

Index pick(const Bits& all, const Bits& part, const float* values, float* out) {
  Index count = 0;
  for (Index index = 0, words = words_in(all.box); index < words; ++index) {
    const Word word = all.words[index];
    for (Word rest = part.words[index]; rest != 0; rest &= rest - 1) {
      out[count++] = values[std::popcount(word & ~rest & (rest - 1))];
    }
    values += std::popcount(word);
  }
  return count;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(PerceptualKernels, take_roots, sum, sum_logs, deepen, geometry, pick)

} // namespace maskgauge::detail
