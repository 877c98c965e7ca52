// Gaussian elimination on a network, as in Grassmann, Taksar and Heyman (1985): a node's diagonal
// is the sum of its conductances, so nothing is subtracted and the smallest results keep their
// digits.
#include "families/laplace/kernels/laplace.hpp"
#include "base/kernels/simd.hpp"

#include <utility>

namespace maskgauge::detail {
namespace {

using Batch = xsimd::batch<double>;
constexpr Index lanes = Batch::size;
constexpr Index row_block = Conductances::row_block;
constexpr Index column_block = Conductances::column_block;
// The pivots that are applied in one sweep, and the rows of them that stay in the cache meanwhile.
constexpr Index panel = 64;
constexpr Index band = 512;

constexpr Index smaller(Index first, Index second) { return first < second ? first : second; }

/// Calls body(index) for each index below `count`. With plain loops, GCC keeps sums in memory.
template <Index count, class Body> inline void unrolled(Body body) {
  [&]<Index... index>(std::integer_sequence<Index, index...>) {
    (body(std::integral_constant<Index, index>()), ...);
  }(std::make_integer_sequence<Index, count>());
}

/// The sum of the rows after `last`, taken in row_block lanes whatever the width of a vector.
inline double total_below(const double* column, Index last, Index stride) {
  alignas(64) static constexpr double offsets[row_block]{0, 1, 2, 3, 4, 5, 6, 7};
  alignas(64) double sums[row_block];
  const Index first = last & -row_block;
  const Batch skipped(static_cast<double>(last - first));
  for (Index lane = 0; lane < row_block; lane += lanes) {
    Batch sum = xsimd::select(Batch::load_aligned(offsets + lane) > skipped,
                              Batch::load_aligned(column + first + lane), Batch(0.0));
    for (Index row = first + row_block + lane; row < stride; row += row_block) {
      sum += Batch::load_aligned(column + row);
    }
    sum.store_aligned(sums + lane);
  }
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

/// Adds to `height` vectors of a block of columns what `count` pivots pass on to them.
template <Index height>
void update(double* target, const double* source, Index stride, const double* factors,
            Index count) {
  constexpr Index parts = column_block * height;
  const auto at = [&](Index part) {
    return target + part / height * stride + part % height * lanes;
  };
  Batch sums[parts];
  unrolled<parts>([&](auto part) { sums[part] = Batch::load_aligned(at(part)); });
  for (Index pivot = 0; pivot < count; ++pivot, source += stride, factors += column_block) {
    unrolled<parts>([&](auto part) {
      sums[part] += Batch::load_aligned(source + part % height * lanes) * factors[part / height];
    });
  }
  unrolled<parts>([&](auto part) { sums[part].store_aligned(at(part)); });
}

bool all_zero(const double* values, Index count) {
  for (Index index = 0; index < count; ++index) {
    if (values[index] != 0) {
      return false;
    }
  }
  return true;
}

void update_block(const Conductances& matrix, Index block, Index first_pivot, Index count,
                  const double* inverses, Index begin, Index end) {
  const Index stride = matrix.stride();
  const double* source = matrix.column(first_pivot);
  double factors[panel * column_block];
  for (Index pivot = 0; pivot < count; ++pivot) {
    for (Index column = 0; column < column_block; ++column) {
      factors[pivot * column_block + column] =
          source[pivot * stride + block + column] * inverses[pivot];
    }
  }
  // A cut through a winding limb or a comb meets many strands, which are not joined to each other.
  if (count == panel && all_zero(factors, panel * column_block)) {
    return;
  }
  double* target = matrix.column(block);
  Index row = begin > block ? begin : block & -lanes;
  if constexpr (lanes == 8) { // Only AVX-512 has the registers.
    for (; row + 4 * lanes <= end; row += 4 * lanes) {
      update<4>(target + row, source + row, stride, factors, count);
    }
  }
  for (; row + 2 * lanes <= end; row += 2 * lanes) {
    update<2>(target + row, source + row, stride, factors, count);
  }
  if (row < end) {
    update<1>(target + row, source + row, stride, factors, count);
  }
}

/// Applies the first `count` columns of a block to the rest of it, and gives the inverses of their
/// diagonals. The factors come from the block's own rows and one row of totals, since each pivot
/// must wait for the one before.
void eliminate_block(const Conductances& matrix, Index block, Index count, double* inverses) {
  const Index stride = matrix.stride();
  double* const columns = matrix.column(block);
  double small[column_block][column_block + 1];
  for (Index column = 0; column < column_block; ++column) {
    for (Index row = column + 1; row < column_block; ++row) {
      small[column][row] = columns[column * stride + block + row];
    }
    small[column][column_block] =
        total_below(columns + column * stride, block + column_block - 1, stride);
  }
  double totals[column_block];
  const auto sum_after = [&](Index column, Index last) {
    double sum = small[column][column_block];
    for (Index row = column_block - 1; row > last; --row) {
      sum += small[column][row];
    }
    return sum;
  };
  unrolled<column_block>([&](auto column) { totals[column] = sum_after(column, column); });
  double factors[column_block][column_block];
  unrolled<column_block>([&](auto pivot) {
    const double inverse = inverses[pivot] = pivot < count ? 1 / totals[pivot] : 0;
    for (Index column = pivot + 1; column < column_block; ++column) {
      // The inverse comes last, so that little else lies between one division and the next.
      totals[column] += sum_after(pivot, column) * small[pivot][column] * inverse;
      factors[pivot][column] = small[pivot][column] * inverse;
      for (Index row = column + 1; row <= column_block; ++row) {
        small[column][row] += small[pivot][row] * factors[pivot][column];
      }
    }
  });
  for (Index row = block & -lanes; row < stride; row += lanes) {
    Batch values[column_block];
    unrolled<column_block>([&](auto column) {
      values[column] = Batch::load_aligned(columns + column * stride + row);
      for (Index pivot = 0; pivot < column; ++pivot) {
        values[column] += values[pivot] * factors[pivot][column];
      }
      values[column].store_aligned(columns + column * stride + row);
    });
  }
}

void eliminate(const Conductances& given, Index pivots, double* weights) {
  const Conductances matrix = given; // A copy, which the stores cannot alias.
  double inverses[panel];
  for (Index first = 0; first < pivots; first += panel) {
    const Index end = smaller(first + panel, pivots);
    Index block = first;
    for (; block < end; block += column_block) {
      if (block > first) {
        update_block(matrix, block, first, block - first, inverses, 0, matrix.stride());
      }
      eliminate_block(matrix, block, end - block, inverses + (block - first));
    }
    for (Index top = block & -row_block; top < matrix.stride(); top += band) {
      const Index bottom = smaller(top + band, matrix.stride());
      for (Index later = block; later < smaller(bottom, matrix.nodes); later += column_block) {
        update_block(matrix, later, first, end - first, inverses, top, bottom);
      }
    }
    for (Index pivot = first; pivot < end; ++pivot) {
      const double* below = matrix.column(pivot) + pivot + 1;
      const Index count = matrix.rows() - pivot - 1;
      const Batch inverse(inverses[pivot - first]);
      for (Index row = 0; row < count; row += lanes) {
        (Batch::load_unaligned(below + row) * inverse).store_unaligned(weights + row);
      }
      weights += count;
    }
  }
}

void blend(const double* rows, Index count, Index width, const double* pairs, double* out) {
  constexpr Index parts = 4;
  for (Index at = 0; at < width; at += parts * lanes) {
    Batch sums[2][parts];
    for (Index part = 0; part < parts; ++part) {
      sums[0][part] = sums[1][part] = Batch(0.0);
    }
    for (Index row = 0; row < count; ++row) {
      for (Index part = 0; part < parts; ++part) {
        const Batch weight = Batch::load_unaligned(rows + row * width + at + part * lanes);
        sums[0][part] += weight * Batch(pairs[2 * row]);
        sums[1][part] += weight * Batch(pairs[2 * row + 1]);
      }
    }
    for (Index part = 0; part < parts; ++part) {
      sums[0][part].store_unaligned(out + at + part * lanes);
      sums[1][part].store_unaligned(out + width + at + part * lanes);
    }
  }
}

void widen(const std::int32_t* points, Index count, std::int32_t* low, std::int32_t* high) {
  using Point = xsimd::make_sized_batch_t<std::int32_t, 4>;
  Point least = Point::load_aligned(low);
  Point most = Point::load_aligned(high);
  for (Index index = 0; index < count; ++index) {
    least = xsimd::min(least, Point::load_aligned(points + 4 * index));
    most = xsimd::max(most, Point::load_aligned(points + 4 * index));
  }
  least.store_aligned(low);
  most.store_aligned(high);
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(LaplaceKernels, eliminate, blend, widen)

} // namespace maskgauge::detail
