#include "masks/morphology.hpp"

#include "base/kernels/dispatch.hpp"

namespace maskgauge::detail {
namespace {

void combine_both_ways(Bitmap& bitmap, BitOp op, std::size_t axis, Index step, Bitmap& spare) {
  spare.assign(bitmap);
  bitmap.apply(op, spare, along(axis, step));
  bitmap.apply(op, spare, along(axis, -step));
}

} // namespace

void spread(Bitmap& bitmap, BitOp op, const Point& radius, Bitmap& spare) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Index reach = std::min(radius[axis], bitmap.box().length(axis));
    for (Index covered = 0; covered < reach;) {
      // In a dilation, a longer step could jump over the box's edge and miss pixels just inside.
      const Index step = std::min((op == BitOp::unite ? 1 : 2) * covered + 1, reach - covered);
      combine_both_ways(bitmap, op, axis, step, spare);
      covered += step;
    }
  }
}

void subtract_near(Bitmap& bitmap, const Bitmap& other, Index radius, Bitmap& spare) {
  spare.assign(other, bitmap.box().grown({0, radius + most_vector_words, word_bits}));
  kernels<BitmapKernels>().subtract_near(bitmap.writable(), spare.bits(), radius);
}

void add_differences(const Bitmap& mask, const Point& offset, const Box& frame, Bitmap& out,
                     Bitmap& spare) {
  Box paired = frame;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    paired.begin[axis] -= offset[axis];
    paired.end[axis] -= offset[axis];
  }
  spare.assign(mask, mask.box().grown(1) & frame & paired);
  spare.apply(BitOp::toggle, mask, offset);
  out.apply(BitOp::unite, spare);
}

} // namespace maskgauge::detail
