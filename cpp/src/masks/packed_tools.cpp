#include <maskgauge/packed_tools.hpp>

#include "masks/read.hpp"

namespace maskgauge {
using namespace detail;

PackedMask erased(const PackedMask& mask, const PackedMask& other, Label value) {
  check_same_shape(other.shape(), "other", mask.shape(), "mask");
  const Pieces& pieces = mask.pieces();
  Bitmap gone;
  Reader().paint_equal(other.pieces(), {&value, 1}, Grid(mask.shape(), {}, pieces.order()), gone);
  auto kept = std::make_shared<Pieces>();
  kept->reset(mask.shape(), pieces.order());
  for (Piece piece : pieces.all()) {
    piece.bits &= ~gone.bits().word(piece.z, piece.y, piece.column);
    if (piece.bits != 0) {
      kept->add(piece);
    }
  }
  kept->group();
  return PackedMask(std::move(kept));
}

std::size_t stored_bytes(const PackedMask& mask) { return mask.pieces().all().size_bytes(); }

} // namespace maskgauge
