#include <maskgauge/crop.hpp>

#include "masks/pieces.hpp"

#include <bit>

namespace maskgauge {
using namespace detail;

std::optional<Bounds> bounds_of(const PackedMask& mask) {
  const Pieces& pieces = mask.pieces();
  Box box;
  for (const Piece& piece : pieces.all()) {
    const Index left = piece.column * word_bits;
    box = box |
          Box{{piece.z, piece.y, left + std::countr_zero(piece.bits)},
              {piece.z + 1, piece.y + 1, left + static_cast<Index>(std::bit_width(piece.bits))}};
  }
  if (box.empty()) {
    return {};
  }
  Bounds bounds{mask.shape(), mask.shape()};
  const std::size_t added_axes = 3 - mask.shape().size();
  for (std::size_t stored = 0; stored < 3; ++stored) {
    if (const std::size_t axis = pieces.order()[stored]; axis >= added_axes) {
      bounds.begin[axis - added_axes] = box.begin[stored];
      bounds.end[axis - added_axes] = box.end[stored];
    }
  }
  return bounds;
}

PackedMask crop(const PackedMask& mask, const Bounds& bounds) {
  Dims shape = mask.shape();
  bool fits = bounds.begin.size() == shape.size() && bounds.end.size() == shape.size();
  for (std::size_t axis = 0; fits && axis < shape.size(); ++axis) {
    fits = 0 <= bounds.begin[axis] && bounds.begin[axis] < bounds.end[axis] &&
           bounds.end[axis] <= shape[axis];
    shape[axis] = fits ? bounds.end[axis] - bounds.begin[axis] : 0;
  }
  if (!fits) {
    throw std::invalid_argument("the box from " + text(bounds.begin) + " to " + text(bounds.end) +
                                " does not lie in the shape " + text(mask.shape()));
  }
  const Pieces& whole = mask.pieces();
  const Box box{arranged(bounds.begin, Index{0}, whole.order()),
                arranged(bounds.end, Index{1}, whole.order())};
  const Index shift = box.begin[2] % word_bits;
  auto pieces = std::make_shared<Pieces>();
  pieces->reset(shape, whole.order());
  for (const Piece& piece : whole.all()) {
    if (piece.z < box.begin[0] || piece.z >= box.end[0] || piece.y < box.begin[1] ||
        piece.y >= box.end[1]) {
      continue;
    }
    const Word bits = piece.bits & box.column_bits(piece.column);
    const auto add = [&](Word part, Index column) {
      if (part != 0) {
        pieces->add({part, piece.value, static_cast<std::int32_t>(piece.z - box.begin[0]),
                     static_cast<std::int32_t>(piece.y - box.begin[1]),
                     static_cast<std::int32_t>(column - box.first_column())});
      }
    };
    add(shift == 0 ? 0 : bits << (word_bits - shift), piece.column - 1);
    add(bits >> shift, piece.column);
  }
  pieces->group();
  pieces->release_scratch();
  return PackedMask(std::move(pieces));
}

} // namespace maskgauge
