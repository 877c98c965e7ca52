#include "codecs/png_rows.hpp"

#include "base/kernels/dispatch.hpp"
#include "codecs/png_filters.hpp"

#include <bit>
#include <limits>
#include <utility>

namespace maskgauge::detail {
namespace {

/// Adler-32 (RFC 1950), for a stretch of bytes at a time.
struct Adler {
  /// `weighted_sum` counts each byte once for each byte from it to the end.
  void add(Index size, Index byte_sum, Index weighted_sum) {
    sum_of_sums +=
        sum * static_cast<std::uint64_t>(size) + static_cast<std::uint64_t>(weighted_sum);
    sum += static_cast<std::uint64_t>(byte_sum);
  }
  /// Call it at least every few megabytes.
  std::uint32_t reduce() {
    constexpr std::uint64_t modulus = 65521;
    sum %= modulus;
    sum_of_sums %= modulus;
    return static_cast<std::uint32_t>(sum_of_sums << 16 | sum);
  }
  std::uint64_t sum = 1;
  std::uint64_t sum_of_sums = 0;
};

/// Splits the `size` bytes at `start` of `bytes`, and sums them and the filter's byte before them.
/// `change` runs through the positions at which a byte differs from that of the pixel before.
template <int pixel_bytes>
void find_runs(const std::uint8_t* bytes, Index start, Index size, const std::int32_t*& change,
               EqualRun* runs, Adler& adler) {
  const std::uint8_t* row = bytes + start;
  Index sum = row[-1];
  Index weighted_sum = sum * (size + 1);
  for (Index begin = 0; begin * pixel_bytes < size;) {
    while (*change < start + (begin + 1) * pixel_bytes) {
      ++change;
    }
    const Index end = static_cast<std::uint32_t>(std::min(*change - start, size)) / pixel_bytes;
    change += *change < start + size ? 1 : 0;
    std::uint32_t pixel = 0;
    Index pixel_sum = 0;
    Index offset_sum = 0;
    for (int index = 0; index < pixel_bytes; ++index) {
      const std::uint32_t byte = row[begin * pixel_bytes + index];
      pixel |= byte << (8 * index);
      pixel_sum += byte;
      offset_sum += Index{byte} * index;
    }
    const Index count = end - begin;
    const Index twice_mean_weight = 2 * size - (begin + end - 1) * pixel_bytes;
    sum += count * pixel_sum;
    weighted_sum += (count * twice_mean_weight >> 1) * pixel_sum - count * offset_sum;
    *runs++ = {static_cast<std::int32_t>(end), pixel};
    begin = end;
  }
  adler.add(size + 1, sum, weighted_sum);
}

/// The runs hold `size` bytes, fewer than 2^27, and then comes one of zeros.
std::uint32_t adler_of(std::span<const EqualRun> runs, Index size) {
  Index sum = 0;
  Index twice_weighted_sum = 0;
  // Each step from one run to the next adds to all the bytes after it.
  for (std::size_t index = 1; index < runs.size(); ++index) {
    const Index after = size - runs[index - 1].end;
    const Index added = (Index{runs[index].bytes} - runs[index - 1].bytes) * after;
    sum += added;
    twice_weighted_sum += added * (after + 1);
  }
  Adler adler;
  adler.add(size, sum, twice_weighted_sum / 2);
  return adler.reduce();
}

} // namespace

inline void PngRows::add_run(std::int32_t y, std::int32_t begin, std::int32_t end,
                             std::uint32_t value) {
  if (value != 0) {
    packer_.add(y, begin, end, value);
  } else {
    has_zero_ = has_zero_ || begin < end;
  }
}

template <int pixel_bytes> bool PngRows::add_pixels(std::int32_t y, const EqualRun* runs) {
  constexpr int alpha_shift = 8 * (pixel_bytes - 1);
  const bool has_alpha = layout_.channels % 2 == 0;
  runs += runs->end == 0 ? 1 : 0;
  for (std::int32_t begin = 0; begin < layout_.width; begin = runs++->end) {
    std::uint32_t value = runs->bytes;
    if (pixel_bytes % 2 == 0 && has_alpha) {
      if (value >> alpha_shift != 0xff) {
        return false;
      }
      value ^= 0xffU << alpha_shift;
    } else if (pixel_bytes == 2) {
      value = (value & 0xff) << 8 | value >> 8;
    }
    add_run(y, begin, runs->end, value);
  }
  return true;
}

/// For depths of 1, 2 and 4 bits.
void PngRows::add_bits(std::int32_t y, const EqualRun* runs) {
  const int depth = layout_.depth;
  const int depth_shift = depth / 2;
  const auto width = static_cast<std::int32_t>(layout_.width);
  const std::uint32_t most = (1U << depth) - 1;
  const std::uint32_t every_pixel = depth == 1 ? 0xff : depth == 2 ? 0x55 : 0x11;
  const std::uint32_t scale = layout_.has_palette ? 1 : every_pixel;
  std::int32_t begin = 0;
  std::uint32_t value = 0;
  for (std::int32_t at = 0; at * 8 < width * depth;) {
    const std::uint32_t byte = runs->bytes;
    std::uint32_t changes = byte ^ (value << 8 | byte) >> depth;
    while (changes != 0) {
      const int shift = (static_cast<int>(std::bit_width(changes)) - 1) & -depth;
      const std::int32_t x = (8 * at + 8 - depth - shift) >> depth_shift;
      if (x >= width) {
        break;
      }
      add_run(y, std::exchange(begin, x), x, value * scale);
      value = byte >> shift & most;
      changes &= (1U << shift) - 1;
    }
    at = byte == value * every_pixel ? runs->end : at + 1;
    runs += at == runs->end ? 1 : 0;
  }
  add_run(y, begin, width, value * scale);
}

/// Moves `filtered` on to the run that follows the row.
template <int pixel_bytes>
bool PngRows::add_row(std::int32_t y, std::uint32_t filter, const EqualRun*& filtered,
                      std::int32_t start) {
  filtered = unfilter_by<pixel_bytes>(static_cast<Filter>(filter), filtered, start, above_,
                                      row_length_, row_);
  std::swap(row_, above_);
  if (layout_.depth >= 8) {
    return add_pixels<pixel_bytes>(y, above_);
  }
  add_bits(y, above_);
  return true;
}

void PngRows::check_sum(std::uint32_t adler) const {
  const auto trailer = inflater_.trailer();
  if (trailer.size() < 4) {
    throw std::invalid_argument("its compressed data end early");
  }
  for (int index = 0; index < 4; ++index) {
    if (trailer[static_cast<std::size_t>(index)] != byte_of(adler, 3 - index)) {
      throw std::invalid_argument("the pixels' checksum is wrong");
    }
  }
}

/// For pixels of one byte. False, having added no row, if the stream is not a few long runs.
bool PngRows::read_as_runs(std::span<const std::uint8_t> stream) {
  const std::int32_t stride = 1 + row_length_;
  const Index size = layout_.height * stride;
  if (size >= Index{1} << 27 || std::ssize(stream) > size / 64) {
    return false;
  }
  inflater_.start(stream, stride);
  const auto runs = inflater_.take_runs(size, 4 * (std::ssize(stream) + layout_.height));
  if (runs.empty()) {
    return false;
  }
  check_sum(adler_of(runs, size));
  const EqualRun* run = &runs[runs[0].end == 0 ? 1 : 0];
  for (std::int32_t y = 0, start = 1; y < layout_.height; ++y, start += stride) {
    const std::uint32_t filter = run->bytes;
    run += run->end == start ? 1 : 0;
    const std::int32_t end = start + row_length_;
    const bool is_below_empty_row = above_->end == row_length_ && above_->bytes == 0;
    if (is_below_empty_row && run->end >= end && run->bytes == 0 &&
        static_cast<Filter>(filter) <= Filter::paeth) {
      has_zero_ = true; // Under any filter, zeros below an empty row are another.
      run += run->end == end ? 1 : 0;
    } else {
      add_row<1>(y, filter, run, start);
      packer_.pack_if_many();
    }
  }
  return true;
}

template <int pixel_bytes> bool PngRows::read_as_bytes(std::span<const std::uint8_t> stream) {
  const Index size = layout_.row_bytes();
  inflater_.start(stream, 1 + size);
  Adler adler;
  for (std::int32_t y = 0; y < layout_.height;) {
    const auto rows = inflater_.take_rows(layout_.height - y);
    if (rows.empty()) {
      throw std::invalid_argument("it holds " + std::to_string(y) + " of its " +
                                  std::to_string(layout_.height) + " rows");
    }
    const std::int32_t* change = changes_.reserve(std::ssize(rows) + 256);
    std::int32_t* const last_change = kernels<InflateKernels>().find_changes(
        rows.data(), std::ssize(rows), pixel_bytes, changes_.data());
    *last_change = std::numeric_limits<std::int32_t>::max();
    for (Index start = 1; start < std::ssize(rows); start += size + 1, ++y) {
      find_runs<pixel_bytes>(rows.data(), start, size, change, runs_.data(), adler);
      const EqualRun* filtered = runs_.data();
      if (!add_row<pixel_bytes>(y, rows[static_cast<std::size_t>(start - 1)], filtered, 0)) {
        return false;
      }
    }
    adler.reduce();
    packer_.pack_if_many();
  }
  if (!inflater_.is_at_end()) {
    throw std::invalid_argument("it holds more pixels than its header says");
  }
  check_sum(adler.reduce());
  return true;
}

bool PngRows::read(const PngLayout& layout, std::span<const std::uint8_t> stream) {
  const int pixel_bytes = std::max(1, layout.depth * layout.channels / 8);
  layout_ = layout;
  row_length_ = static_cast<std::int32_t>(layout.row_bytes() / pixel_bytes);
  has_zero_ = false;
  packer_.start(layout.height, layout.width);
  const Index most_runs = row_length_ + 1;
  above_ = runs_.reserve(3 * most_runs) + most_runs; // The first third is for a filtered row.
  row_ = above_ + most_runs;
  *above_ = {row_length_, 0};
  switch (pixel_bytes) {
  case 1:
    return read_as_runs(stream) || read_as_bytes<1>(stream);
  case 2:
    return read_as_bytes<2>(stream);
  case 3:
    return read_as_bytes<3>(stream);
  default:
    return read_as_bytes<4>(stream);
  }
}

} // namespace maskgauge::detail
