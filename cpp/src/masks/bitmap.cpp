#include "masks/bitmap.hpp"

#include "base/kernels/dispatch.hpp"

#include <cstring>
#include <utility>

namespace maskgauge::detail {

void Bitmap::allocate(const Box& box) {
  const Box wanted = box.empty() ? Box{} : box;
  box_ = {}; // Stays consistent if the allocation fails.
  words_.reserve(words_in(wanted));
  box_ = wanted;
}

void Bitmap::clear(const Box& box) {
  allocate(box);
  std::fill_n(words_.data(), words_in(box_), Word{0});
}

void Bitmap::fill(const Box& box) {
  allocate(box);
  Word* out = words_.data();
  for (Index column = box_.first_column(); column < box_.end_column(); ++column) {
    out = std::fill_n(out, box_.length(0) * box_.length(1), box_.column_bits(column));
  }
}

void Bitmap::assign(const Bits& other, const Box& box) {
  allocate(box);
  kernels<BitmapKernels>().copy(writable(), other);
}

void Bitmap::assign(const Bitmap& first, BitOp op, const Bitmap& second) {
  assign(first, op == BitOp::intersect  ? first.box() & second.box()
                : op == BitOp::subtract ? first.box()
                                        : first.box() | second.box());
  apply(op, second);
}

void Bitmap::assign_complement(const Bitmap& other, const Box& box) {
  fill(box);
  apply(BitOp::subtract, other);
}

void Bitmap::assign_permuted(const Bitmap& other, const std::array<std::size_t, 3>& axes) {
  const Bits source = other.bits();
  Box box;
  std::size_t along = 0; // The source's axis that becomes x.
  for (std::size_t axis = 0; axis < 3; ++axis) {
    box.begin[axes[axis]] = source.box.begin[axis];
    box.end[axes[axis]] = source.box.end[axis];
    along = axes[axis] == 2 ? axis : along;
  }
  clear(box);
  const BitsOf<Word> target = writable();

  if (along == 2) {
    for (Index column = box.first_column(); column < box.end_column(); ++column) {
      for (Point at = source.box.begin; at[0] < source.box.end[0]; ++at[0]) {
        for (at[1] = source.box.begin[1]; at[1] < source.box.end[1]; ++at[1]) {
          *target.at(at[axes[0]], at[axes[1]], column) = *source.at(at[0], at[1], column);
        }
      }
    }
    return;
  }

  const std::size_t kept = 1 - along;
  std::array<Word, word_bits> block{};
  const Index source_step = along == 1 ? 1 : source.box.length(1);
  const Index target_step = axes[2] == 1 ? 1 : box.length(1);
  const auto move_block = [&](Index position, Index source_column, Index column) {
    // The parts of the block's 64 words, before and after, that lie in the boxes.
    const auto within = [](const Box& bounds, Index at) {
      return std::pair(std::max<Index>(bounds.begin[2] - at * word_bits, 0),
                       std::min(bounds.end[2] - at * word_bits, word_bits));
    };
    const auto [first, last] = within(box, column);
    Point from{};
    from[kept] = position;
    from[along] = column * word_bits + first;
    const Word* in = source.at(from[0], from[1], source_column);
    block.fill(0);
    Word any = 0;
    Word all = all_bits;
    for (Index bit = first; bit < last; ++bit) {
      const Word word = block[static_cast<std::size_t>(bit)] = in[(bit - first) * source_step];
      any |= word;
      all &= word;
    }
    if (any == 0) {
      return;
    }
    all == all_bits ? block.fill(bit_range(first, last))
                    : kernels<BitmapKernels>().transpose(block.data());
    const auto [first_out, last_out] = within(source.box, source_column);
    Point to{};
    to[axes[kept]] = position;
    to[axes[2]] = source_column * word_bits + first_out;
    Word* out = target.at(to[0], to[1], column);
    for (Index bit = first_out; bit < last_out; ++bit) {
      out[(bit - first_out) * target_step] = block[static_cast<std::size_t>(bit)];
    }
  };
  for (Index from = source.box.first_column(); from < source.box.end_column(); ++from) {
    for (Index column = box.first_column(); column < box.end_column(); ++column) {
      for (Index position = source.box.begin[kept]; position < source.box.end[kept]; ++position) {
        move_block(position, from, column);
      }
    }
  }
}

void Bitmap::apply(BitOp op, const Bits& other, const Point& offset) {
  kernels<BitmapKernels>().apply(op, writable(), other, offset);
}

void Bitmap::shrink() {
  const Bits old = bits();
  box_ = kernels<BitmapKernels>().bounds(old);
  if (words_in(box_) == words_in(old.box)) {
    return;
  }
  // Lines only ever move toward the front, so this can be done in place.
  for (Index column = box_.first_column(); column < box_.end_column(); ++column) {
    for (Index z = box_.begin[0]; z < box_.end[0]; ++z) {
      std::memmove(writable().at(z, box_.begin[1], column), old.at(z, box_.begin[1], column),
                   static_cast<std::size_t>(box_.length(1)) * sizeof(Word));
    }
  }
}

Index Bitmap::count_common(const Bitmap& other) const {
  return kernels<BitmapKernels>().count_common(bits(), other.bits());
}

} // namespace maskgauge::detail
