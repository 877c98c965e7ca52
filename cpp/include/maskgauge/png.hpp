// Grey and palette PNGs to masks, a row at a time and with no dense image. The caller inflates,
// with any zlib. Damaged input throws std::invalid_argument.
#pragma once

#include <maskgauge/packed_mask.hpp>

#include <optional>
#include <span>
#include <vector>

namespace maskgauge {

struct PngFile {
  Index height = 0;
  Index width = 0;
  int depth = 8;                          ///< bits a pixel: 1, 2, 4, 8 or 16
  std::vector<std::uint8_t> palette{};    ///< red, green and blue by index; empty for grey
  std::vector<std::uint8_t> compressed{}; ///< the zlib stream
};

/// Checks every chunk's CRC, and that the image has at most 2^30 pixels and 2^20 along a side.
/// Empty for what needs a general decoder: colour, alpha, interlacing or animation.
std::optional<PngFile> parse_png(std::span<const std::uint8_t> file);

/// Turns the inflated stream, in pieces of any size, into a mask of palette indices or grey levels.
/// Grey of under 8 bits is scaled to 0-255. Beyond a scan, time follows the changes between pixels.
class PngRows {
public:
  explicit PngRows(const PngFile& file);

  /// How many inflated bytes are still to come.
  [[nodiscard]] Index remaining() const;
  void feed(std::span<const std::uint8_t> inflated);
  /// Whether any pixel so far is zero, which a PackedMask does not say.
  [[nodiscard]] bool has_zero() const { return has_zero_; }
  [[nodiscard]] PackedMask finish() &&;

private:
  void add_row(const std::uint8_t* filtered);
  void add_bytes();
  void add_byte_pairs();

  MaskBuilder builder_;
  Index height_;
  Index width_;
  int depth_;
  bool grey_;
  Index next_row_ = 0;
  bool has_zero_ = false;
  bool row_is_empty_ = true;
  std::vector<std::uint8_t> row_;     ///< the last row; at 16 bits, its high bytes and then its low
  std::vector<std::uint8_t> scratch_; ///< a row's pixels or byte planes
  std::vector<std::uint8_t> partial_; ///< a row that began in an earlier piece
};

} // namespace maskgauge
