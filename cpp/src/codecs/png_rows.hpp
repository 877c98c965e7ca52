// From a PNG's inflated rows to the pieces of a mask.
#pragma once

#include "base/buffer.hpp"
#include "codecs/inflater.hpp"
#include "masks/kernels/read.hpp"

#include <maskgauge/packed_mask.hpp>

#include <array>
#include <vector>

namespace maskgauge::detail {

/// What a PNG's header says about its rows. A pixel has at most four bytes.
struct PngLayout {
  Index height;
  Index width;
  int depth;    ///< bits a sample
  int channels; ///< with 2 or 4, the last is alpha
  bool has_palette;

  [[nodiscard]] Index row_bytes() const { return (width * depth * channels + 7) / 8; }
};

/// Equal pixels, from the end of the run before. Below 8 bits, a byte counts as one pixel.
struct PixelRun {
  std::int32_t end;
  std::uint32_t bytes; ///< the first in the lowest bits
};

/// Each row becomes runs at once, and is summed, unfiltered and packed in that form. Memory is kept
/// for reuse.
class PngRows {
public:
  /// Takes all rows. Stops with false at a pixel that is not opaque.
  bool read(const PngLayout& layout, Inflater& inflater);

  [[nodiscard]] PackedMask mask() const;
  [[nodiscard]] bool has_zero() const { return has_zero_; }
  /// The Adler-32 of the inflated rows (RFC 1950).
  [[nodiscard]] std::uint32_t checksum() const;

private:
  template <int pixel_bytes> bool read_rows(Inflater& inflater);
  template <int pixel_bytes> void find_runs(const std::uint8_t* row, PixelRun* runs);
  template <int pixel_bytes> bool pack_pixels(Index y, const PixelRun* runs);
  void pack_bits(Index y, const PixelRun* runs);
  void pack(Index y, Index begin, Index end, std::uint32_t value);

  PngLayout layout_{};
  std::uint64_t byte_sum_ = 0;
  std::uint64_t sum_of_sums_ = 0;
  bool has_zero_ = false;
  Buffer<std::int32_t> changes_;
  Buffer<PixelRun> runs_;
  std::vector<Piece> pieces_;
  std::array<std::size_t, 256> latest_piece_{}; ///< by a hash of the value
};

} // namespace maskgauge::detail
