// Undoing PNG's row filters (ISO/IEC 15948, section 9). A mask's filtered rows are nearly all zero,
// and over such stretches each filter repeats a neighbour: so they are skipped or filled in bulk.
#include <maskgauge/png.hpp>

#include "codecs/file_limits.hpp"

#include <bit>
#include <cstring>

namespace maskgauge {
namespace {

using Byte = std::uint8_t;
enum class Filter : Byte { none, sub, up, average, paeth };

template <class T> T load(const Byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// The first position from `at` where `differs(T{}, position)` is not zero, for words or bytes T.
template <class Differs> Index first_where(Index at, Index end, Differs differs) {
  constexpr std::uint64_t word = 0;
  if (at < end && differs(Byte{}, at) != 0) {
    return at;
  }
  const auto block_differs = [&] { // The compiler makes vectors of this.
    std::uint64_t any = 0;
    for (Index offset = 0; offset < 64; offset += 8) {
      any |= differs(word, at + offset);
    }
    return any != 0;
  };
  if (at + 8 <= end && differs(word, at) == 0) {
    while (at + 64 <= end && !block_differs()) {
      at += 64;
    }
  }
  for (; at + 8 <= end; at += 8) {
    if (const std::uint64_t bits = differs(word, at); bits != 0) {
      constexpr bool little = std::endian::native == std::endian::little;
      return at + (little ? std::countr_zero(bits) : std::countl_zero(bits)) / 8;
    }
  }
  while (at < end && differs(Byte{}, at) == 0) {
    ++at;
  }
  return at;
}

template <class T> T repeated(Byte value) { return static_cast<T>(0x0101010101010101U * value); }

Index end_of_zeros(const Byte* bytes, Index at, Index end) {
  return first_where(at, end, [=]<class T>(T, Index i) { return load<T>(bytes + i); });
}

/// The C library compares in the widest vectors that there are.
bool all_zero(const Byte* bytes, Index size) {
  return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, static_cast<std::size_t>(size - 1)) == 0;
}

/// Where `first` stops holding `first_value` or `second` stops holding `second_value`.
Index end_of_both(const Byte* first, Byte first_value, const Byte* second, Byte second_value,
                  Index at, Index end) {
  return first_where(at, end, [=]<class T>(T, Index i) {
    return (load<T>(first + i) ^ repeated<T>(first_value)) |
           (load<T>(second + i) ^ repeated<T>(second_value));
  });
}

void undo_sub(const Byte* filtered, Byte* row, Index size) {
  Byte left = 0;
  for (Index at = 0; at < size;) {
    left += filtered[at];
    row[at++] = left;
    if (const Index end = end_of_zeros(filtered, at, size); end > at) {
      std::fill(row + at, row + end, left);
      at = end;
    }
  }
}

void undo_average(const Byte* filtered, Byte* row, Index size) {
  Byte left = 0;
  for (Index at = end_of_both(filtered, 0, row, left, 0, size); at < size;) {
    row[at] = left = static_cast<Byte>(filtered[at] + (left + row[at]) / 2);
    at = end_of_both(filtered, 0, row, left, at + 1, size);
  }
}

Byte paeth(Byte left, Byte up, Byte corner) {
  const int to_left = std::abs(up - corner);
  const int to_up = std::abs(left - corner);
  const int to_corner = std::abs(left + up - 2 * corner);
  const Byte other = to_up <= to_corner ? up : corner;
  return to_left <= std::min(to_up, to_corner) ? left : other;
}

void undo_paeth(const Byte* filtered, Byte* row, Index size) {
  Byte left = 0;
  Byte corner = 0;
  for (Index at = 0; at < size;) {
    if (filtered[at] == 0 && left == corner) { // The prediction is the pixel above.
      at = end_of_zeros(filtered, at + 1, size);
      left = corner = row[at - 1];
    } else if (filtered[at] == 0 && row[at] == corner) { // It is the pixel to the left.
      const Index end = end_of_both(filtered, 0, row, corner, at + 1, size);
      std::fill(row + at, row + end, left);
      at = end;
    } else {
      left = static_cast<Byte>(filtered[at] + paeth(left, row[at], corner));
      corner = std::exchange(row[at++], left);
    }
  }
}

/// `row` holds the row above, and becomes this one.
void unfilter(Filter filter, const Byte* filtered, Byte* row, Index size) {
  switch (filter) {
  case Filter::none:
    std::copy_n(filtered, size, row);
    return;
  case Filter::sub:
    undo_sub(filtered, row, size);
    return;
  case Filter::up:
    for (Index at = end_of_zeros(filtered, 0, size); at < size; ++at) {
      row[at] += filtered[at];
    }
    return;
  case Filter::average:
    undo_average(filtered, row, size);
    return;
  case Filter::paeth:
    undo_paeth(filtered, row, size);
    return;
  }
  throw std::invalid_argument("the PNG is damaged: a row has an unknown filter");
}

/// The pixels that each possible byte holds.
template <int depth, bool grey>
constexpr auto pixels_of_byte = [] {
  constexpr int most = (1 << depth) - 1;
  std::array<std::array<Byte, 8 / depth>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    int shift = 8;
    for (Byte& pixel : table[byte]) {
      shift -= depth;
      pixel = static_cast<Byte>((byte >> shift & most) * (grey ? 255 / most : 1));
    }
  }
  return table;
}();

template <int depth> void expand(const Byte* row, Index size, bool grey, Byte* pixels) {
  constexpr Index each = 8 / depth;
  const auto& table = grey ? pixels_of_byte<depth, true> : pixels_of_byte<depth, false>;
  std::fill_n(pixels, size * each, 0);
  for (Index at = 0; (at = end_of_zeros(row, at, size)) < size;) {
    for (const Index end = std::min(at + 16, size); at < end; ++at) {
      std::memcpy(pixels + at * each, table[row[at]].data(), each);
    }
  }
}

Dims checked_shape(const PngFile& file) {
  const bool known_depth = file.depth > 0 && file.depth <= (file.palette.empty() ? 16 : 8) &&
                           std::has_single_bit(static_cast<unsigned>(file.depth));
  if (!known_depth || file.height < 1 || file.width < 1) {
    throw std::invalid_argument("the PNG is damaged: its header is not valid");
  }
  return detail::checked_file_shape(file.height, file.width);
}

} // namespace

PngRows::PngRows(const PngFile& file)
    : builder_(checked_shape(file)), height_(file.height), width_(file.width), depth_(file.depth),
      grey_(file.palette.empty()), row_(static_cast<std::size_t>((width_ * depth_ + 7) / 8)),
      scratch_(depth_ < 8 ? row_.size() * 8 : row_.size()) {}

Index PngRows::remaining() const {
  return (height_ - next_row_) * (1 + std::ssize(row_)) - std::ssize(partial_);
}

void PngRows::feed(std::span<const Byte> inflated) {
  if (std::ssize(inflated) > remaining()) {
    throw std::invalid_argument("the PNG is damaged: it holds more pixels than its header says");
  }
  const std::size_t stride = 1 + row_.size();
  while (!inflated.empty()) {
    const auto part = inflated.first(std::min(inflated.size(), stride - partial_.size()));
    inflated = inflated.subspan(part.size());
    if (part.size() == stride) {
      add_row(part.data());
      continue;
    }
    partial_.insert(partial_.end(), part.begin(), part.end());
    if (partial_.size() == stride) {
      add_row(partial_.data());
      partial_.clear();
    }
  }
}

void PngRows::add_row(const Byte* filtered) {
  const auto filter = static_cast<Filter>(*filtered++);
  if (row_is_empty_ && filter <= Filter::paeth &&
      std::memcmp(filtered, row_.data(), row_.size()) == 0) {
    has_zero_ = true; // Under any filter, zeros below an empty row are another.
  } else if (depth_ <= 8) {
    unfilter(filter, filtered, row_.data(), std::ssize(row_));
    add_bytes();
  } else {
    // High and low bytes are filtered apart, so each plane unfilters like an 8-bit row.
    Byte* plane = scratch_.data();
    for (Index half = 0; half < 2; ++half) {
      for (Index x = 0, width = width_; x < width; ++x) {
        plane[x] = filtered[2 * x + half];
      }
      unfilter(filter, plane, row_.data() + half * width_, width_);
    }
    add_byte_pairs();
  }
  ++next_row_;
}

void PngRows::add_bytes() {
  const Index size = std::ssize(row_);
  row_is_empty_ = all_zero(row_.data(), size);
  if (row_is_empty_) {
    has_zero_ = true;
    return;
  }
  if (depth_ < 8) {
    const auto expand_row = depth_ == 1 ? expand<1> : depth_ == 2 ? expand<2> : expand<4>;
    expand_row(row_.data(), size, grey_, scratch_.data());
  }
  const auto pixels =
      std::span(depth_ < 8 ? scratch_ : row_).first(static_cast<std::size_t>(width_));
  has_zero_ = has_zero_ || std::ranges::find(pixels, 0) != pixels.end();
  builder_.add_line(next_row_, pixels);
}

void PngRows::add_byte_pairs() {
  const Byte* high = row_.data();
  const Byte* low = high + width_;
  row_is_empty_ = true;
  for (Index x = 0; x < width_;) {
    const Index end = end_of_both(high, high[x], low, low[x], x + 1, width_);
    const Label value = high[x] << 8 | low[x];
    has_zero_ = has_zero_ || value == 0;
    row_is_empty_ = row_is_empty_ && value == 0;
    builder_.add_run(next_row_ * width_ + x, end - x, value);
    x = end;
  }
}

PackedMask PngRows::finish() && {
  if (remaining() > 0) {
    throw std::invalid_argument("the PNG is truncated: it holds " + std::to_string(next_row_) +
                                " of its " + std::to_string(height_) + " rows");
  }
  return std::move(builder_).finish();
}

} // namespace maskgauge
