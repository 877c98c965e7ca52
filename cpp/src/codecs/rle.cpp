#include <maskgauge/rle.hpp>

#include "codecs/file_limits.hpp"

namespace maskgauge {
namespace {

[[noreturn]] void refuse(const std::string& cause) {
  throw std::invalid_argument("the RLE's " + cause + "; encode the mask again");
}

/// Each character, less '0', holds five bits, lowest first, and a sixth that says more follow.
Index take_signed_number(std::string_view& text) {
  constexpr int most_bits = 35;
  Index number = 0;
  for (int bits = 5; bits <= most_bits && !text.empty(); bits += 5) {
    const int digit = static_cast<unsigned char>(text.front()) - '0';
    text.remove_prefix(1);
    if (digit < 0 || digit >= 64) {
      refuse("counts hold a character outside 0 to o");
    }
    number |= Index{digit & 31} << (bits - 5);
    if ((digit & 32) == 0) {
      return (digit & 16) != 0 ? number - (Index{1} << bits) : number;
    }
  }
  refuse("counts hold a number that does not end");
}

void check_run(Index length) {
  if (length < 0 || length > max_pixels) {
    refuse("counts hold a run of " + std::to_string(length) + " pixels");
  }
}

} // namespace

std::vector<Index> parse_rle_counts(std::string_view text) {
  std::vector<Index> counts;
  while (!text.empty()) {
    // From the fourth on, a number is the change from the last run of its kind.
    const Index base = counts.size() > 2 ? counts[counts.size() - 2] : 0;
    counts.push_back(base + take_signed_number(text));
    check_run(counts.back());
  }
  return counts;
}

PackedMask decode_rle(Index height, Index width, std::span<const RleObject> objects) {
  MaskBuilder builder(detail::checked_file_shape(height, width), MaskBuilder::Order::column_major);
  for (const auto& [label, counts] : objects) {
    Index total = 0;
    for (const Index length : counts) {
      check_run(length);
      total += length;
    }
    if (total != height * width) {
      refuse("runs add up to " + std::to_string(total) + " pixels, but its size " +
             std::to_string(height) + " x " + std::to_string(width) + " has " +
             std::to_string(height * width));
    }
    Index start = 0;
    for (std::size_t run = 0; run + 1 < counts.size(); run += 2) {
      builder.add_run(start + counts[run], counts[run + 1], label);
      start += counts[run] + counts[run + 1];
    }
  }
  return std::move(builder).finish();
}

} // namespace maskgauge
