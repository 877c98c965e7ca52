#include "codecs/run_packer.hpp"

#include "masks/recycled_pieces.hpp"

#include <numeric>
#include <utility>

namespace maskgauge::detail {

void RunPacker::start(Index height, Index width) {
  shape_ = {height, width};
  runs_.clear();
  bands_.clear();
}

PackedMask RunPacker::finish() {
  if (bands_.empty()) {
    return pack();
  }
  bands_.push_back(pack());
  return PackedMask::united(std::exchange(bands_, {}));
}

/// A radix sort, by those bytes in which the values differ.
void RunPacker::sort_by_value() {
  std::uint32_t differences = 0;
  for (const Run& run : runs_) {
    differences |= run.value ^ runs_.front().value;
  }
  for (int shift = 0; differences != 0; shift += 8, differences >>= 8) {
    if ((differences & 0xff) == 0) {
      continue;
    }
    std::array<std::uint32_t, 256> places{};
    for (const Run& run : runs_) {
      ++places[run.value >> shift & 0xff];
    }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    sorted_.resize(runs_.size());
    for (const Run& run : runs_) {
      sorted_[places[run.value >> shift & 0xff]++] = run;
    }
    runs_.swap(sorted_);
  }
}

PackedMask RunPacker::pack() {
  sort_by_value();
  // Runs of one value within a word share a piece.
  const auto shares_word = [](const Run& before, const Run& run) {
    return ((before.value ^ run.value) | static_cast<std::uint32_t>(before.y ^ run.y) |
            static_cast<std::uint32_t>((before.end - 1) ^ run.begin) / word_bits) == 0;
  };
  std::size_t count = 0;
  Run before{};
  for (const Run& run : runs_) {
    count += static_cast<std::size_t>(((run.end - 1) >> 6) - (run.begin >> 6));
    count += shares_word(std::exchange(before, run), run) ? 0 : 1;
  }

  auto pieces = recycled_pieces(shape_, natural_axes, count);
  Word earlier_bits = 0;
  for (auto run = runs_.begin(); run != runs_.end(); ++run) {
    const std::int32_t last_column = (run->end - 1) >> 6;
    Word bits = all_bits << (run->begin & 63);
    for (std::int32_t column = run->begin >> 6; column < last_column; ++column) {
      pieces->add({bits | earlier_bits, run->value, 0, run->y, column});
      bits = all_bits;
      earlier_bits = 0;
    }
    earlier_bits |= bits & all_bits >> (-run->end & 63);
    if (run + 1 == runs_.end() || !shares_word(run[0], run[1])) {
      pieces->add({std::exchange(earlier_bits, 0), run->value, 0, run->y, last_column});
    }
  }
  runs_.clear();
  pieces->group();
  return PackedMask(std::move(pieces));
}

} // namespace maskgauge::detail
