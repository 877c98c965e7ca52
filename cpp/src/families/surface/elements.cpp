// Surface elements lie at the voxels' corners. Corner (z, y, x) has the voxel of that name behind
// it, and seven others before. An image is taken as one slice of a prism, whose areas are lengths.
#include "families/surface/directions.hpp"
#include "families/surface/element_areas.hpp"
#include "families/surface/tolerance.hpp"
#include "masks/morphology.hpp"
#include "scoring/counted_contours.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

struct Element {
  float squared;
  std::uint8_t code;
};

struct ElementScratch {
  Grid grid;
  ElementAreas areas{};
  Bitmap reference;
  Bitmap prediction;
  Bitmap counted;
  Bitmap apart;
  Bitmap part;
  Bitmap spare;
  Buffer<float> squared;
  Buffer<Element> elements;
};

/// One direction's elements. Those that lie on the other surface, often most, are only summed.
struct Sample {
  std::span<Element> apart;
  Direction sums{};
};

/// The corners with any (unite) or all (intersect) of their voxels in `mask`.
void corners_of(const Bitmap& mask, BitOp op, const Grid& grid, Bitmap& out, Bitmap& spare) {
  Box box = mask.box();
  for (std::size_t axis = grid.first_axis(); axis < 3 && !box.empty(); ++axis) {
    ++box.end[axis];
  }
  out.assign(mask, box);
  for (std::size_t axis = grid.first_axis(); axis < 3; ++axis) {
    spare.assign(out);
    out.apply(op, spare, along(axis, -1));
  }
}

void find_elements(const Bitmap& mask, const Grid& grid, Bitmap& out, ElementScratch& scratch) {
  corners_of(mask, BitOp::unite, grid, out, scratch.spare);
  corners_of(mask, BitOp::intersect, grid, scratch.part, scratch.spare);
  out.apply(BitOp::subtract, scratch.part);
}

/// Leaves out the elements within a wide void. Wrong voxels that touch one have an element each.
void find_counted(Pair& pair, const ObjectMask& side, const Bitmap& elements,
                  ElementScratch& scratch) {
  scratch.counted.assign(elements);
  if (pair.ignored().box().empty()) {
    return;
  }
  const Box box = elements.box().grown(1) & pair.grid().frame();
  scratch.apart.assign_complement(wide_void(pair, box & pair.ignored().box()), box);
  corners_of(scratch.apart, BitOp::unite, pair.grid(), scratch.part, scratch.spare);
  scratch.counted.apply(BitOp::intersect, scratch.part);
  add_errors_at_wide_void(pair, side, scratch.counted);
}

/// The four lines of voxels around a line of corners: at the same x, and at the x before.
struct VoxelLines {
  std::array<Word, 4> own{};
  std::array<Word, 4> before{};

  [[nodiscard]] std::uint8_t code_at(int bit) const {
    Word code = 0;
    for (std::size_t line = 0; line < 4; ++line) {
      const Word both = bit == 0 ? (before[line] | own[line] << 1) : own[line] >> (bit - 1);
      code |= (both & 3) << 2 * line;
    }
    return static_cast<std::uint8_t>(code);
  }
};

/// Calls visit(corner, code) for each of `corners`, in the order of Nearest::gather.
template <class Visit>
void for_each_element(const Bits corners, const Bits mask, const Grid& grid, Visit visit) {
  const Box& box = corners.box;
  const Index back_z = grid.rank > 2 ? 1 : 0;
  const Index back_y = grid.rank > 1 ? 1 : 0;
  const Word* words = corners.words;
  for (Index column = box.first_column(); column < box.end_column(); ++column) {
    for (Index z = box.begin[0]; z < box.end[0]; ++z) {
      for (Index y = box.begin[1]; y < box.end[1]; ++y) {
        const Word word = *words++;
        if (word == 0) {
          continue;
        }
        VoxelLines around;
        for (std::size_t line = 0; line < 4; ++line) {
          const Index line_z = z - (line < 2 ? back_z : 0);
          const Index line_y = y - (line % 2 == 0 ? back_y : 0);
          around.own[line] = mask.word(line_z, line_y, column);
          around.before[line] = (word & 1) != 0 ? mask.word(line_z, line_y, column - 1) >> 63 : 0;
        }
        for (Word rest = word; rest != 0; rest &= rest - 1) {
          const int bit = std::countr_zero(rest);
          visit(Point{z, y, column * word_bits + bit}, around.code_at(bit));
        }
      }
    }
  }
}

Sample distances(Pair& pair, ObjectMask& side, const Bitmap& from, const Bitmap& to,
                 const Tolerance& tolerance, Element* out) {
  auto& scratch = pair.scratch<ElementScratch>();
  find_counted(pair, side, from, scratch);
  scratch.apart.assign(scratch.counted, BitOp::subtract, to);
  const Index count = scratch.apart.count();
  float* squared = scratch.squared.reserve(count);
  pair.nearest().gather(to, scratch.apart, squared);

  std::array<Index, ElementAreas().size()> all{};
  std::array<Index, ElementAreas().size()> beyond{};
  const Bits mask = pair.filled(side).bits();
  Element* next = out;
  for_each_element(scratch.apart.bits(), mask, pair.grid(),
                   [&](const Point& corner, std::uint8_t code) {
                     ++all[code];
                     beyond[code] += tolerance.holds(*squared, corner, to) ? 0 : 1;
                     *next++ = {*squared++, code};
                   });
  scratch.counted.apply(BitOp::intersect, to);
  for_each_element(scratch.counted.bits(), mask, pair.grid(),
                   [&](const Point& /*corner*/, std::uint8_t code) { ++all[code]; });

  Sample sample{{out, next}};
  for (std::size_t code = 0; code < all.size(); ++code) {
    sample.sums.weight += static_cast<double>(all[code]) * scratch.areas[code];
    sample.sums.weight_beyond_tolerance += static_cast<double>(beyond[code]) * scratch.areas[code];
  }
  double sum = 0;
  float largest = 0;
  for (const Element& element : sample.apart) {
    sum += std::sqrt(element.squared) * scratch.areas[element.code];
    largest = std::max(largest, element.squared);
  }
  sample.sums.weighted_distance = sum;
  sample.sums.largest_squared = largest;
  return sample;
}

/// The least distance that no more than 5% of the area exceeds. Reorders the sample.
double percentile_95(const Sample& sample, const ElementAreas& areas) {
  const auto area_of = [&](std::span<const Element> elements) {
    double area = 0;
    for (const Element& element : elements) {
      area += areas[element.code];
    }
    return area;
  };
  constexpr double rounding = 1 + 1e-12;
  double allowed = 0.05 * rounding * sample.sums.weight;
  std::span<Element> open = sample.apart;
  double open_area = area_of(open);
  if (open_area <= allowed) {
    return 0;
  }
  while (open.size() > 1) {
    // A cut a little below the likely place leaves few elements for the next round.
    const double share_above = std::clamp(1.5 * allowed / open_area, 0.05, 0.5);
    const auto above =
        static_cast<std::size_t>(std::ceil(share_above * static_cast<double>(open.size())));
    const std::span<Element> upper = open.last(above);
    std::ranges::nth_element(open, open.end() - std::ssize(upper), {}, &Element::squared);
    const double upper_area = area_of(upper);
    if (upper_area <= allowed) {
      allowed -= upper_area;
      open = open.first(open.size() - above);
      open_area = area_of(open);
    } else {
      open_area = upper_area;
      open = upper;
    }
  }
  return std::sqrt(double{open[0].squared});
}

} // namespace

Directions between_elements(Pair& pair, double tolerance, bool pooled) {
  const Grid& grid = pair.grid();
  auto& scratch = pair.scratch<ElementScratch>();
  if (scratch.grid != grid) {
    scratch.areas = element_areas(grid.step);
    // An element that only stands in for a hidden one has the area of a typical face.
    scratch.areas.front() = scratch.areas.back() =
        std::pow(grid.side_of(1), static_cast<double>(grid.rank - 1));
    scratch.grid = grid;
  }
  find_elements(pair.filled(pair.reference()), grid, scratch.reference, scratch);
  find_elements(pair.filled(pair.prediction()), grid, scratch.prediction, scratch);
  const Index stand_ins = pair.ignored().box().empty() ? 0 : pair.counts().fp + pair.counts().fn;
  Element* first =
      scratch.elements.reserve(scratch.reference.count() + scratch.prediction.count() + stand_ins);
  const Tolerance within(tolerance, grid);
  const Sample forth =
      distances(pair, pair.reference(), scratch.reference, scratch.prediction, within, first);
  const Sample back = distances(pair, pair.prediction(), scratch.prediction, scratch.reference,
                                within, first + forth.apart.size());
  const Sample both{{first, forth.apart.size() + back.apart.size()},
                    {.weight = forth.sums.weight + back.sums.weight}};
  const ElementAreas& areas = scratch.areas;
  return {forth.sums, back.sums,
          pooled ? percentile_95(both, areas)
                 : std::max(percentile_95(forth, areas), percentile_95(back, areas))};
}

} // namespace maskgauge::detail
