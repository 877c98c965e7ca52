// From a PNG's inflated rows to the pieces of a mask.
#pragma once

#include "base/buffer.hpp"
#include "codecs/inflater.hpp"
#include "codecs/run_packer.hpp"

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

/// Rows are summed, unfiltered and packed as runs of equal pixels. Below 8 bits, a byte counts as
/// one pixel. Memory is kept for reuse.
class PngRows {
public:
  /// Reads a raw DEFLATE stream, which is followed by BitStream::padding more bytes, and its
  /// Adler-32. Stops with false at a pixel that is not opaque.
  bool read(const PngLayout& layout, std::span<const std::uint8_t> stream);

  [[nodiscard]] PackedMask take_mask() { return packer_.finish(); }
  [[nodiscard]] bool has_zero() const { return has_zero_; }

private:
  bool read_as_runs(std::span<const std::uint8_t> stream);
  template <int pixel_bytes> bool read_as_bytes(std::span<const std::uint8_t> stream);
  void check_sum(std::uint32_t adler) const;
  template <int pixel_bytes>
  bool add_row(std::int32_t y, std::uint32_t filter, const EqualRun*& filtered, std::int32_t start);
  template <int pixel_bytes> bool add_pixels(std::int32_t y, const EqualRun* runs);
  void add_bits(std::int32_t y, const EqualRun* runs);
  void add_run(std::int32_t y, std::int32_t begin, std::int32_t end, std::uint32_t value);

  PngLayout layout_{};
  std::int32_t row_length_ = 0; ///< in pixels
  bool has_zero_ = false;
  Inflater inflater_;
  Buffer<std::int32_t> changes_;
  Buffer<EqualRun> runs_;
  EqualRun* above_ = nullptr; ///< the last row that was added; its first run may be empty
  EqualRun* row_ = nullptr;
  RunPacker packer_;
};

} // namespace maskgauge::detail
