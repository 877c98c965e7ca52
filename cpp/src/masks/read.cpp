#include "masks/read.hpp"

#include "base/element.hpp"
#include "base/kernels/dispatch.hpp"
#include "masks/not_a_label.hpp"

#include <cmath>
#include <utility>

namespace maskgauge::detail {
namespace {

/// Calls visit(lines) on at most `most_rows` rows at a time. A row whose elements are not adjacent
/// is first copied to `copy`.
template <class Visit>
void for_each_block(const AnyView& view, const Axes& order, Index most_rows,
                    Buffer<std::byte>& copy, Visit visit) {
  const Point size = arranged(view.shape, Index{1}, order);
  const Point stride = arranged(view.byte_strides, Index{0}, order);
  if (Box{{}, size}.empty()) {
    return;
  }
  const int bytes = view.type.bytes;
  const bool adjacent = stride[2] == bytes || size[2] == 1;
  const Index rows = adjacent ? most_rows : 1;
  Lines lines{nullptr, stride[1], size[2], bytes, significant_bits(view.type), 0, 0, 0};
  for (lines.z = 0; lines.z < size[0]; ++lines.z) {
    for (lines.y = 0; lines.y < size[1]; lines.y += rows) {
      lines.y_end = std::min(lines.y + rows, size[1]);
      lines.first = view.data + lines.z * stride[0] + lines.y * stride[1];
      if (!adjacent) {
        kernels<ReadKernels>().close_up(lines.first, stride[2], size[2], bytes,
                                        copy.reserve(size[2] * bytes));
        lines.first = copy.data();
      }
      visit(lines);
    }
  }
}

/// For each axis of `from`, its place in `to`.
Axes rearrangement(const Axes& from, const Axes& to) {
  Axes places{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    places[axis] = static_cast<std::size_t>(std::ranges::find(to, from[axis]) - to.begin());
  }
  return places;
}

[[noreturn]] void refuse_values(std::string_view name, const std::string& held) {
  throw InputError(InputError::Kind::encoding,
                   std::string(name) + " holds " + held +
                       ", but a binary mask holds zero and at most one other value",
                   {"apply a threshold to probabilities or logits (mask > 0.5, logits > 0)",
                    "take the argmax of scores by class",
                    "score each label with score_labels, LabelScorer or labels=\"all\"",
                    "leave void pixels out with ignore= or valid="});
}

/// A row's words go to as many columns. If those lay a multiple of 512 bytes apart, they would
/// evict each other from the cache, so such a height gets empty rows more.
void allocate_spread_out(const Point& size, Bitmap& out) {
  const Index spare = size[0] == 1 && size[1] % 64 == 0 ? 8 : 0;
  out.allocate({{}, {size[0], size[1] + spare, size[2]}});
  for (Index column = 0; column < out.box().end_column(); ++column) {
    std::fill_n(out.writable().at(0, size[1], column), spare, Word{0});
  }
}

void paint_stored(std::span<const Piece> pieces, const Point& size, Bitmap& out) {
  Box box{size, {}};
  for (const Piece& piece : pieces) {
    const Point at{piece.z, piece.y, piece.column * word_bits};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      box.begin[axis] = std::min(box.begin[axis], at[axis]);
      box.end[axis] = std::max(box.end[axis], at[axis] + (axis == 2 ? word_bits : 1));
    }
  }
  out.clear(box);
  const BitsOf<Word> bits = out.writable();
  for (const Piece& piece : pieces) {
    *bits.at(piece.z, piece.y, piece.column) |= piece.bits;
  }
}

} // namespace

Bits Reader::stored_as(const Bitmap* bitmap, const Grid& grid, const Axes& order) {
  if (bitmap == nullptr || bitmap->box().empty()) {
    return {};
  }
  if (order == grid.axes) {
    return bitmap->bits();
  }
  turned_.assign_permuted(*bitmap, rearrangement(grid.axes, order));
  return turned_.bits();
}

void Reader::finish(Bitmap& stored, const Axes& order, const Grid& grid) {
  stored.shrink();
  if (order != grid.axes) {
    turned_.assign(stored);
    stored.assign_permuted(turned_, rearrangement(order, grid.axes));
  }
}

void Reader::paint(const Pieces& pieces, Label value, const Grid& grid, Bitmap& out) {
  paint_stored(pieces.of(value), pieces.size(), out);
  finish(out, pieces.order(), grid);
}

void Reader::paint_equal(const Pieces& pieces, std::span<const Label> values, const Grid& grid,
                         Bitmap& out) {
  const bool zero = std::ranges::find(values, 0) != values.end();
  if (values.size() == 1 && !zero) {
    paint(pieces, values[0], grid, out);
    return;
  }
  // With zero among them, start from everything and take the other values away.
  zero ? out.fill(grid.frame()) : out.clear(grid.frame());
  for (const Label value : pieces.values()) {
    if ((std::ranges::find(values, value) != values.end()) != zero) {
      paint(pieces, value, grid, part_);
      out.apply(zero ? BitOp::subtract : BitOp::unite, part_);
    }
  }
  out.shrink();
}

void Reader::read_binary(const Mask& mask, std::string_view name, const Grid& grid, Bitmap& out,
                         const Bitmap* skip) {
  if (const AnyView* view = mask.view()) {
    read_binary_view(*view, name, grid, out, skip);
    return;
  }
  out.clear();
  Label found = 0;
  for (const Label value : mask.packed().values()) {
    Bitmap& part = found == 0 ? out : part_;
    paint(mask.packed().pieces(), value, grid, part);
    if (skip != nullptr && !skip->box().empty()) {
      part.apply(BitOp::subtract, *skip);
      part.shrink();
    }
    if (!part.box().empty() && std::exchange(found, found == 0 ? value : found) != 0) {
      refuse_values(name, "both " + std::to_string(found) + " and " + std::to_string(value));
    }
  }
}

void Reader::read_binary_view(const AnyView& view, std::string_view name, const Grid& grid,
                              Bitmap& out, const Bitmap* skip) {
  const Axes order = memory_order(view.shape, view.byte_strides);
  const Bits skipped = stored_as(skip, grid, order);
  allocate_spread_out(arranged(view.shape, Index{1}, order), out);
  Word value = 0;
  const Word* expected = view.type.kind == NumberKind::boolean ? nullptr : &value;
  for_each_block(view, order, max_side, line_, [&](Lines lines) {
    for (;;) {
      const Stop stop =
          kernels<ReadKernels>().pack_non_zero(lines, expected, skipped, out.writable());
      if (stop.y == lines.y_end) {
        return;
      }
      if (!std::isfinite(to_number(stop.value, view.type))) {
        refuse_values(name, text(stop.value, view.type));
      }
      if (value != 0) {
        refuse_values(name,
                      "both " + text(value, view.type) + " and " + text(stop.value, view.type));
      }
      value = stop.value;
      lines.first += (stop.y - lines.y) * lines.stride;
      lines.y = stop.y;
    }
  });
  finish(out, order, grid);
}

void Reader::read_equal(const Mask& mask, std::span<const Label> values, const Grid& grid,
                        Bitmap& out) {
  const AnyView* view = mask.view();
  if (view == nullptr) {
    paint_equal(mask.packed().pieces(), values, grid, out);
    return;
  }
  const Axes order = memory_order(view->shape, view->byte_strides);
  out.clear({{}, arranged(view->shape, Index{1}, order)});
  for (const Label value : values) {
    if (const std::optional<Word> bits = to_bits(value, view->type)) {
      for_each_block(*view, order, max_side, line_, [&](const Lines& lines) {
        kernels<ReadKernels>().pack_equal(lines, *bits, out.writable());
      });
    }
  }
  finish(out, order, grid);
}

void Reader::read_labels(const AnyView& mask, std::string_view name, const Grid& grid, Pieces& out,
                         const Bitmap* skip) {
  const Axes order = memory_order(mask.shape, mask.byte_strides);
  const Bits skipped = stored_as(skip, grid, order);
  out.reset(mask.shape, order);
  constexpr Index pixels_at_once = 8192;
  const Index length = std::max<Index>(out.size()[2], 1);
  const Index rows = std::max<Index>(pixels_at_once / length, 1);
  // Up to here, an element's bits are its label.
  const bool integer = mask.type.kind == NumberKind::signed_integer ||
                       mask.type.kind == NumberKind::unsigned_integer;
  const auto plain = static_cast<Label>(integer ? significant_bits(mask.type) >> 1 : 0);
  Label raw = 0;
  Label label = 0;
  for_each_block(mask, order, rows, line_, [&](const Lines& lines) {
    Piece* first = found_.reserve(rows * length);
    Piece* last = kernels<ReadKernels>().split(lines, skipped, first);
    for (Piece& piece : std::span(first, last)) {
      if (piece.value > 0 && piece.value <= plain) {
        continue;
      }
      if (piece.value != raw) {
        raw = piece.value;
        label = to_label(static_cast<Word>(raw), mask.type).value_or(0);
      }
      if (label == 0) {
        refuse_as_label(name, static_cast<Word>(raw), mask.type);
      }
      piece.value = label;
    }
    out.add(first, last);
  });
  out.group();
}

} // namespace maskgauge::detail
