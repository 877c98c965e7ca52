// PNG files to masks, with no dense image in between and no other library.
#pragma once

#include <maskgauge/packed_mask.hpp>

#include <optional>
#include <span>
#include <vector>

namespace maskgauge {

struct PngMask {
  /// Palette indices, grey levels, or colours as red + 256 green + 65536 blue. Grey of under 8 bits
  /// is scaled to 0-255.
  PackedMask mask;
  bool has_zero;                          ///< whether any pixel is 0, which `mask` does not say
  bool is_colour;                         ///< whether the values are colours
  int depth;                              ///< bits a sample: 1, 2, 4, 8 or 16
  std::vector<std::uint8_t> palette;      ///< red, green and blue by index; empty without a palette
  std::vector<std::uint8_t> transparency; ///< the tRNS chunk, which is not applied; mostly empty
};

/// Keeps its memory from file to file. Use one on each thread.
class PngDecoder {
public:
  PngDecoder();
  PngDecoder(PngDecoder&&) noexcept;
  PngDecoder& operator=(PngDecoder&&) noexcept;
  ~PngDecoder();

  /// Verifies every checksum. Throws std::invalid_argument for a damaged file, or one that has over
  /// 2^30 pixels or over 2^20 along a side. Empty for what needs a general decoder: interlacing,
  /// animation, several samples of 16 bits, or an alpha channel that is not opaque throughout.
  /// Beyond one scan of the inflated rows, time follows the number of changes between pixels.
  [[nodiscard]] std::optional<PngMask> decode(std::span<const std::uint8_t> file);

private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

} // namespace maskgauge
