#include "tracking/shape_filter/kernels/field.hpp"

#include "base/kernels/simd.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace maskgauge::detail {
namespace {

using Floats = xsimd::batch<float>;
constexpr Index lanes = Floats::size;
/// The widest vector that fits in a cell's row.
using Strip =
    std::conditional_t<(lanes > cell_side), xsimd::make_sized_batch_t<float, cell_side>, Floats>;
constexpr Index strip_lanes = Strip::size;

/// A fading pixel becomes certain background below this, so that its window can close.
constexpr float faded = -0.97F * certain;

Index clamped(Index value, Index begin, Index end) {
  return value < begin ? begin : value >= end ? end - 1 : value;
}

Index floor_of(float value) {
  const auto whole = static_cast<Index>(value);
  return whole - (static_cast<float>(whole) > value ? 1 : 0);
}

/// A square of a plane's values: in place if it lies within the plane, and else a copy.
template <Index side> class Excerpt {
public:
  Excerpt(const Plane& plane, Index y, Index x) {
    const Box& box = plane.box;
    const bool within_x = x >= box.begin[2] && x + side <= box.end[2];
    if (within_x && y >= box.begin[1] && y + side <= box.end[1]) {
      first_ = plane.at(y, x);
      stride_ = plane.stride;
      return;
    }
    Index columns[side];
    for (Index column = 0; column < side; ++column) {
      columns[column] = clamped(x + column, box.begin[2], box.end[2]) - box.begin[2];
    }
    for (Index row = 0; row < side; ++row) {
      const float* line = plane.at(clamped(y + row, box.begin[1], box.end[1]), box.begin[2]);
      if (within_x) {
        std::memcpy(copy_ + row * side, line + columns[0], side * sizeof(float));
        continue;
      }
      for (Index column = 0; column < side; ++column) {
        copy_[row * side + column] = line[columns[column]];
      }
    }
    first_ = copy_;
    stride_ = side;
  }

  Strip operator()(Index row, Index column) const {
    return Strip::load_unaligned(first_ + row * stride_ + column);
  }

private:
  const float* first_;
  Index stride_;
  float copy_[side * side];
};

/// A cell of a moved field, interpolated. One vector for the whole cell makes that plain loads,
/// where one for each pixel would need gathers. `rim` more pixels can be read all round.
template <Index rim> class Carried {
public:
  Carried(const Moved& field, Index y, Index x, Shift bend)
      : Carried(field, y, x, -(field.shift.y + bend.y), -(field.shift.x + bend.x)) {}

  /// Interpolated along x only.
  [[nodiscard]] Strip line(Index row, Index column) const {
    const Strip first = excerpt_(row + rim, column + rim);
    return first + across_ * (excerpt_(row + rim, column + rim + 1) - first);
  }
  [[nodiscard]] Strip between(Strip above, Strip below) const {
    return above + down_ * (below - above);
  }
  /// Calls visit(row, values) down a strip of the cell.
  template <class Visit> void for_each_row(Index column, Visit visit) const {
    Strip above = line(0, column);
    for (Index row = 0; row < cell_side; ++row) {
      const Strip below = line(row + 1, column);
      visit(row, between(above, below));
      above = below;
    }
  }
  /// The nearest stored values, which will do for a gradient.
  [[nodiscard]] Strip nearest(Index row, Index column) const {
    return excerpt_(row + rim + (down_ > 0.5F ? 1 : 0), column + rim + (across_ > 0.5F ? 1 : 0));
  }

private:
  Carried(const Moved& field, Index y, Index x, float back_y, float back_x)
      : across_(back_x - static_cast<float>(floor_of(back_x))),
        down_(back_y - static_cast<float>(floor_of(back_y))),
        excerpt_(field.plane, y - field.offset[1] + floor_of(back_y) - rim,
                 x - field.offset[2] + floor_of(back_x) - rim) {}

  float across_;
  float down_;
  Excerpt<cell_side + 1 + 2 * rim> excerpt_;
};

Excerpt<cell_side> cell_of(const Moved& field, Index y, Index x) {
  return {field.plane, y - field.offset[1], x - field.offset[2]};
}

/// Stores a cell's values, which walk(column, store) gives, and tells what it then holds.
template <class Walk> std::uint8_t store_cell(const Plane& out, Index x, Walk walk) {
  float* first = out.at(out.box.begin[1], x);
  const Index stride = out.stride;
  Strip highest(-certain);
  Strip lowest(certain);
  for (Index column = 0; column < cell_side; column += strip_lanes) {
    walk(column, [&](Index row, Strip values) {
      values.store_unaligned(first + row * stride + column);
      highest = xsimd::max(highest, values);
      lowest = xsimd::min(lowest, values);
    });
  }
  return static_cast<std::uint8_t>((xsimd::any(highest > Strip(0.F)) ? holds_inside : 0) |
                                   (xsimd::any(lowest <= Strip(0.F)) ? holds_outside : 0) |
                                   (xsimd::any(highest > Strip(-certain)) ? holds_possible : 0));
}

void blend(const Moved* state, const Shift* bend, const Moved* measured, float gain,
           const Plane& out, std::uint8_t* holds) {
  const Strip kept(1 - gain);
  const Strip background(-certain);
  const Index y = out.box.begin[1];
  for (Index x = out.box.begin[2]; x < out.box.end[2]; x += cell_side) {
    if (state == nullptr) {
      const auto seen = cell_of(*measured, y, x);
      *holds++ = store_cell(out, x, [&](Index column, auto store) {
        for (Index row = 0; row < cell_side; ++row) {
          store(row, seen(row, column));
        }
      });
      continue;
    }
    const Carried<0> carried(*state, y, x, *bend++);
    if (measured == nullptr) {
      *holds++ = store_cell(out, x,
                            [&](Index column, auto store) { carried.for_each_row(column, store); });
      continue;
    }
    const auto seen = cell_of(*measured, y, x);
    *holds++ = store_cell(out, x, [&](Index column, auto store) {
      carried.for_each_row(column, [&](Index row, Strip predicted) {
        const Strip news = seen(row, column);
        const Strip mean = news + kept * (predicted - news); // Exact where the two agree.
        store(row, xsimd::select((mean < Strip(faded)) & (news == background), background, mean));
      });
    });
  }
}

void threshold_cells(const Moved& field, std::span<const Cell> cells, const BitsOf<Word>& out) {
  for (const Cell& cell : cells) {
    const Index y = cell.y + field.offset[1];
    const Index x = cell.x + field.offset[2];
    const Box area = Box{{0, y, x}, {1, y + cell_side, x + cell_side}} & out.box;
    Word rows[cell_side] = {};
    const Carried<0> carried(field, y, x, cell.bend);
    for (Index column = 0; column < cell_side; column += strip_lanes) {
      carried.for_each_row(column, [&](Index row, Strip values) {
        rows[row] |= Word{(values > Strip(0.F)).mask()} << column;
      });
    }
    for (Index column = area.first_column(); column < area.end_column(); ++column) {
      const Word own = area.column_bits(column);
      const Index place = x - column * word_bits;
      Word* word = out.at(0, area.begin[1], column);
      for (Index row = area.begin[1] - y; row < area.end[1] - y; ++row, ++word) {
        *word = (*word & ~own) | ((place >= 0 ? rows[row] << place : rows[row] >> -place) & own);
      }
    }
  }
}

/// In one order, whatever the vector's width.
float total(const float (&part)[cell_side]) {
  return ((part[0] + part[4]) + (part[2] + part[6])) + ((part[1] + part[5]) + (part[3] + part[7]));
}

FlowSums cell_moments(const Carried<1>& from, const Excerpt<cell_side>& to) {
  float parts[5][cell_side];
  for (Index column = 0; column < cell_side; column += strip_lanes) {
    Strip sums[5] = {0.F, 0.F, 0.F, 0.F, 0.F};
    from.for_each_row(column, [&](Index row, Strip value) {
      const Strip slope_x = from.nearest(row, column + 1) - from.nearest(row, column - 1);
      const Strip slope_y = from.nearest(row + 1, column) - from.nearest(row - 1, column);
      const Strip change = to(row, column) - value;
      const Strip weight = 1.F - value * value * (1 / (certain * certain));
      const Strip weighted_x = weight * slope_x;
      const Strip weighted_y = weight * slope_y;
      sums[0] += weighted_x * slope_x;
      sums[1] += weighted_x * slope_y;
      sums[2] += weighted_y * slope_y;
      sums[3] += weighted_x * change;
      sums[4] += weighted_y * change;
    });
    for (int sum = 0; sum < 5; ++sum) {
      sums[sum].store_unaligned(parts[sum] + column);
    }
  }
  // The slopes were over two pixels.
  return {total(parts[0]) / 4, total(parts[1]) / 4, total(parts[2]) / 4, total(parts[3]) / 2,
          total(parts[4]) / 2};
}

void compare(const Moved& from, const Moved& to, std::span<const Cell> cells, const Point& offset,
             bool bending, FlowSums* out) {
  for (const Cell& cell : cells) {
    const Index y = cell.y + offset[1];
    const Index x = cell.x + offset[2];
    *out++ = cell_moments({from, y, x, bending ? cell.bend : Shift{}}, cell_of(to, y, x));
  }
}

Index overlap(const Bits& mask, const Point& offset, const Bits& other) {
  const Index first =
      clamped(other.box.begin[1] - offset[1], mask.box.begin[1], mask.box.end[1] + 1);
  const Index last = clamped(other.box.end[1] - offset[1], mask.box.begin[1], mask.box.end[1] + 1);
  const Index bit = offset[2] & (word_bits - 1);
  Index count = 0;
  for (Index column = mask.box.first_column(); first < last && column < mask.box.end_column();
       ++column) {
    const Word* own = mask.at(0, first, column);
    // Each word lies across two of the other's. Where one is missing, `own` stands in, masked off.
    const Index left = column + (offset[2] >> 6);
    const Word low_bits = other.has_line(0, left) ? all_bits : 0;
    const Word high_bits = bit != 0 && other.has_line(0, left + 1) ? all_bits : 0;
    const Word* low = low_bits != 0 ? other.at(0, first + offset[1], left) : own;
    const Word* high = high_bits != 0 ? other.at(0, first + offset[1], left + 1) : own;
    for (Index row = 0; row < last - first; ++row) {
      const Word under = (low[row] & low_bits) >> bit | (high[row] & high_bits) << (-bit & 63);
      count += std::popcount(own[row] & under);
    }
  }
  return count;
}

void threshold(const Plane& field, const BitsOf<Word>& out) {
  const Box& box = field.box;
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    for (Index column = box.first_column(); column < box.end_column(); ++column) {
      const Index origin = column * word_bits;
      const Index end = origin + word_bits < box.end[2] ? origin + word_bits : box.end[2];
      Index x = origin > box.begin[2] ? origin : box.begin[2];
      Word word = 0;
      for (; x + lanes <= end; x += lanes) {
        word |= Word{(Floats::load_unaligned(field.at(y, x)) > Floats(0.F)).mask()} << (x - origin);
      }
      for (; x < end; ++x) {
        word |= Word{*field.at(y, x) > 0} << (x - origin);
      }
      *out.at(0, y, column) = word;
    }
  }
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(FieldKernels, blend, threshold, threshold_cells, compare, overlap)

} // namespace maskgauge::detail
