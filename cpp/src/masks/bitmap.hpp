// A set of pixels, a bit each, stored only within a box: the form that every score works on.
#pragma once

#include "base/box.hpp"
#include "base/buffer.hpp"
#include "masks/kernels/bitmap.hpp"

#include <bit>

namespace maskgauge::detail {

/// Coordinates are the frame's, and all outside the box is unset. Memory is kept for reuse.
class Bitmap {
public:
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] Bits bits() const { return {words_.data(), box_}; }
  /// Writers must leave the bits outside the box unset.
  [[nodiscard]] BitsOf<Word> writable() { return {words_.data(), box_}; }

  /// Takes a new box with undefined contents.
  void allocate(const Box& box);
  /// Takes a new box with no pixel set.
  void clear(const Box& box = {});
  /// Takes a new box with every pixel set.
  void fill(const Box& box);
  /// Becomes the part of `other` within `box`.
  void assign(const Bits& other, const Box& box);
  void assign(const Bitmap& other, const Box& box) { assign(other.bits(), box); }
  void assign(const Bitmap& other) { assign(other, other.box()); }
  /// Becomes `first` combined with `second`, in a box that holds the result.
  void assign(const Bitmap& first, BitOp op, const Bitmap& second);
  /// Becomes the pixels of `box` that are not in `other`.
  void assign_complement(const Bitmap& other, const Box& box);
  /// Becomes `other` with its axes rearranged: axis i of `other` becomes axis `axes[i]`.
  void assign_permuted(const Bitmap& other, const std::array<std::size_t, 3>& axes);
  /// this[p] = this[p] op other[p + offset], within this box. `other` is another bitmap.
  void apply(BitOp op, const Bits& other, const Point& offset = {});
  void apply(BitOp op, const Bitmap& other, const Point& offset = {}) {
    apply(op, other.bits(), offset);
  }
  /// Makes the box the smallest that holds every set pixel; empty if there is none.
  void shrink();

  [[nodiscard]] Index count() const { return count_common(*this); }
  [[nodiscard]] Index count_common(const Bitmap& other) const;
  [[nodiscard]] bool test(Index z, Index y, Index x) const {
    return ((bits().word(z, y, x >> 6) >> (x & 63)) & 1) != 0;
  }
  /// The pixel must lie in the box.
  void set(Index z, Index y, Index x) { *writable().at(z, y, x >> 6) |= Word{1} << (x & 63); }

  /// Calls visit(z, y, x_begin, x_end) for each run of set pixels, in row-major order.
  template <class Visit> void for_each_run(Visit visit) const {
    const Bits source = bits();
    for (Index z = box_.begin[0]; z < box_.end[0]; ++z) {
      for (Index y = box_.begin[1]; y < box_.end[1]; ++y) {
        Index begin = 0;
        Word open = 0;
        for (Index column = box_.first_column(); column < box_.end_column(); ++column) {
          const Word word = *source.at(z, y, column);
          for (Word edges = word ^ (word << 1 | open); edges != 0; edges &= edges - 1) {
            const Index x = column * word_bits + std::countr_zero(edges);
            if (open != 0) {
              visit(z, y, begin, x);
            }
            begin = x;
            open ^= 1;
          }
        }
        if (open != 0) {
          visit(z, y, begin, box_.end[2]);
        }
      }
    }
  }

private:
  Buffer<Word> words_;
  Box box_;
};

} // namespace maskgauge::detail
