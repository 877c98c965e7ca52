// PNG's row filters (ISO/IEC 15948, section 9), undone on runs. Where a filtered row and the row
// above both stay the same, each filter soon repeats its result, so the rest is one step.
#include "codecs/png_rows.hpp"

#include "base/kernels/dispatch.hpp"
#include "masks/pieces.hpp"

#include <utility>

namespace maskgauge::detail {
namespace {

enum class Filter : std::uint8_t { none, sub, up, average, paeth };
constexpr std::uint64_t adler_modulus = 65521;

constexpr int byte_of(std::uint32_t pixel, int index) {
  return static_cast<int>(pixel >> (8 * index) & 0xff);
}

template <Filter filter> int predict(int left, int up, int corner) {
  if constexpr (filter == Filter::paeth) {
    const int to_left = std::abs(up - corner);
    const int to_up = std::abs(left - corner);
    const int to_corner = std::abs(left + up - 2 * corner);
    const int other = to_up <= to_corner ? up : corner;
    return to_left <= std::min(to_up, to_corner) ? left : other;
  } else {
    return filter == Filter::sub ? left : filter == Filter::up ? up : (left + up) / 2;
  }
}

/// The first run of `above` and of `row` may be empty.
template <int pixel_bytes, Filter filter>
void unfilter(const PixelRun* filtered, const PixelRun* above, std::int32_t width, PixelRun* row) {
  above += above->end == 0 ? 1 : 0;
  *row = {0, 0};
  std::uint32_t left = 0;
  std::uint32_t corner = 0;
  for (std::int32_t x = 0; x < width;) {
    const std::int32_t end =
        filter == Filter::sub ? filtered->end : std::min(filtered->end, above->end);
    const std::uint32_t change = filtered->bytes;
    const std::uint32_t up = above->bytes;
    std::uint32_t pixel = 0;
    for (int index = 0; index < pixel_bytes; ++index) {
      const int predicted =
          predict<filter>(byte_of(left, index), byte_of(up, index), byte_of(corner, index));
      pixel |= static_cast<std::uint32_t>((byte_of(change, index) + predicted) & 0xff)
               << (8 * index);
    }
    const bool repeats =
        filter == Filter::up || (filter == Filter::average ? pixel == left : change == 0);
    x = repeats ? end : x + 1;
    row += pixel != left ? 1 : 0;
    *row = {x, pixel};
    left = pixel;
    corner = up;
    filtered += filtered->end == x ? 1 : 0;
    above += filter != Filter::sub && above->end == x ? 1 : 0;
  }
}

} // namespace

/// Also adds the row, with the filter's byte before it, to the checksum.
template <int pixel_bytes> void PngRows::find_runs(const std::uint8_t* row, PixelRun* runs) {
  const Index size = layout_.row_bytes();
  std::int32_t* const last_change =
      kernels<InflateKernels>().find_changes(row, size, pixel_bytes, changes_.data());
  *last_change = static_cast<std::int32_t>(size);
  // Adler-32 adds each byte once for each byte from it to the end.
  Index sum = row[-1];
  Index weighted_sum = sum * (size + 1);
  Index begin = 0;
  for (const std::int32_t change : std::span(changes_.data(), last_change + 1)) {
    const Index end = change / pixel_bytes;
    if (pixel_bytes > 1 && end == begin) {
      continue;
    }
    std::uint32_t pixel = 0;
    Index pixel_sum = 0;
    Index offset_sum = 0;
    for (int index = 0; index < pixel_bytes; ++index) {
      const std::uint32_t byte = row[begin * pixel_bytes + index];
      pixel |= byte << (8 * index);
      pixel_sum += byte;
      offset_sum += byte * index;
    }
    const Index count = end - begin;
    const Index twice_mean_weight = 2 * size - (begin + end - 1) * pixel_bytes;
    sum += count * pixel_sum;
    weighted_sum += (count * twice_mean_weight >> 1) * pixel_sum - count * offset_sum;
    *runs++ = {static_cast<std::int32_t>(end), pixel};
    begin = end;
  }
  sum_of_sums_ += byte_sum_ * static_cast<std::uint64_t>(size + 1);
  sum_of_sums_ = (sum_of_sums_ + static_cast<std::uint64_t>(weighted_sum)) % adler_modulus;
  byte_sum_ = (byte_sum_ + static_cast<std::uint64_t>(sum)) % adler_modulus;
}

std::uint32_t PngRows::checksum() const {
  return static_cast<std::uint32_t>(sum_of_sums_ << 16 | byte_sum_);
}

inline void PngRows::pack(Index y, Index begin, Index end, std::uint32_t value) {
  if (value == 0) {
    has_zero_ = has_zero_ || begin < end;
    return;
  }
  const auto row = static_cast<std::int32_t>(y);
  auto column = static_cast<std::int32_t>(begin / word_bits);
  const auto last_column = static_cast<std::int32_t>((end - 1) / word_bits);
  const Word last_bits = all_bits >> (-end & (word_bits - 1));
  Word bits = all_bits << (begin % word_bits);
  // Runs of one value within a word share a piece, or speckle would take a piece for each pixel.
  std::size_t& latest = latest_piece_[(value + (value >> 8) + (value >> 16)) & 0xff];
  if (latest < pieces_.size()) {
    if (Piece& piece = pieces_[latest];
        piece.y == row && piece.column == column && piece.value == value) {
      piece.bits |= column == last_column ? bits & last_bits : bits;
      bits = all_bits;
      ++column;
    }
  }
  for (; column <= last_column; ++column) {
    latest = pieces_.size();
    pieces_.push_back({column == last_column ? bits & last_bits : bits, value, 0, row, column});
    bits = all_bits;
  }
}

template <int pixel_bytes> bool PngRows::pack_pixels(Index y, const PixelRun* runs) {
  constexpr int alpha_shift = 8 * (pixel_bytes - 1);
  const bool has_alpha = layout_.channels % 2 == 0;
  runs += runs->end == 0 ? 1 : 0;
  for (Index begin = 0; begin < layout_.width; begin = runs++->end) {
    std::uint32_t value = runs->bytes;
    if (pixel_bytes % 2 == 0 && has_alpha) {
      if (value >> alpha_shift != 0xff) {
        return false;
      }
      value ^= 0xffU << alpha_shift;
    } else if (pixel_bytes == 2) {
      value = (value & 0xff) << 8 | value >> 8;
    }
    pack(y, begin, runs->end, value);
  }
  return true;
}

void PngRows::pack_bits(Index y, const PixelRun* runs) {
  const int depth = layout_.depth;
  const Index pixels_per_byte = 8 >> (depth / 2);
  const std::uint32_t most = (1U << depth) - 1;
  const std::uint32_t every_pixel = depth == 1 ? 0xff : depth == 2 ? 0x55 : 0x11;
  const std::uint32_t scale = layout_.has_palette ? 1 : every_pixel;
  Index begin = 0;
  std::uint32_t value = 0;
  const auto change_at = [&](Index x, std::uint32_t next_value) {
    if (next_value != value && x < layout_.width) {
      pack(y, begin, x, value * scale);
      begin = x;
      value = next_value;
    }
  };
  for (Index x = 0; x < layout_.width; ++runs) {
    const Index end = runs->end * pixels_per_byte;
    const std::uint32_t byte = runs->bytes;
    if (byte == (byte & most) * every_pixel) {
      change_at(std::exchange(x, end), byte & most);
    }
    for (int shift = 8 - depth; x < end; ++x, shift = (shift - depth) & 7) {
      change_at(x, byte >> shift & most);
    }
  }
  pack(y, begin, layout_.width, value * scale);
}

template <int pixel_bytes> bool PngRows::read_rows(Inflater& inflater) {
  const Index size = layout_.row_bytes();
  const auto width = static_cast<std::int32_t>(size / pixel_bytes);
  changes_.reserve(size + 1);
  PixelRun* filtered = runs_.reserve(3 * (width + 1));
  PixelRun* above = filtered + width + 1;
  PixelRun* row = above + width + 1;
  *above = {width, 0};
  for (Index y = 0; y < layout_.height; ++y) {
    const std::uint8_t* bytes = inflater.take(size + 1);
    if (bytes == nullptr) {
      throw std::invalid_argument("it holds " + std::to_string(y) + " of its " +
                                  std::to_string(layout_.height) + " rows");
    }
    find_runs<pixel_bytes>(bytes + 1, filtered);
    switch (static_cast<Filter>(*bytes)) {
    case Filter::none:
      std::swap(filtered, row);
      break;
    case Filter::sub:
      unfilter<pixel_bytes, Filter::sub>(filtered, above, width, row);
      break;
    case Filter::up:
      unfilter<pixel_bytes, Filter::up>(filtered, above, width, row);
      break;
    case Filter::average:
      unfilter<pixel_bytes, Filter::average>(filtered, above, width, row);
      break;
    case Filter::paeth:
      unfilter<pixel_bytes, Filter::paeth>(filtered, above, width, row);
      break;
    default:
      throw std::invalid_argument("a row has an unknown filter");
    }
    if (layout_.depth < 8) {
      pack_bits(y, row);
    } else if (!pack_pixels<pixel_bytes>(y, row)) {
      return false;
    }
    std::swap(row, above);
  }
  return true;
}

bool PngRows::read(const PngLayout& layout, Inflater& inflater) {
  layout_ = layout;
  byte_sum_ = 1;
  sum_of_sums_ = 0;
  has_zero_ = false;
  pieces_.clear();
  switch (layout.depth * layout.channels) {
  case 16:
    return read_rows<2>(inflater);
  case 24:
    return read_rows<3>(inflater);
  case 32:
    return read_rows<4>(inflater);
  default:
    return read_rows<1>(inflater);
  }
}

PackedMask PngRows::mask() const {
  auto pieces = std::make_shared<Pieces>();
  pieces->reset({layout_.height, layout_.width}, natural_axes);
  pieces->assign_grouped(pieces_);
  pieces->release_scratch();
  return PackedMask(std::move(pieces));
}

} // namespace maskgauge::detail
