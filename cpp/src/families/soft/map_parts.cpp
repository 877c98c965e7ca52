#include "families/soft/map_parts.hpp"

#include "base/kernels/dispatch.hpp"

#include <cmath>
#include <numeric>

namespace maskgauge::detail {
namespace {

/// The first row and column after the centroid, whose halves round to even.
std::array<Index, 2> split_of(const Bitmap& object) {
  Index count = 0;
  Index rows = 0;
  Index columns = 0;
  const Box& box = object.box();
  for (Index column = 0; column < box.end_column(); ++column) {
    const Word* words = object.bits().at(0, 0, column);
    for (Index y = 0; y < box.end[1]; ++y) {
      for (Word word = words[y]; word != 0;) {
        const Index begin = std::countr_zero(word);
        const Index length = std::countr_one(word >> begin);
        count += length;
        rows += length * y;
        columns += length * (column * word_bits + begin) + length * (length - 1) / 2;
        word &= word + (Word{1} << begin);
      }
    }
  }
  const auto after = [&](Index sum) -> Index {
    return std::llrint(static_cast<double>(sum) / static_cast<double>(std::max<Index>(count, 1))) +
           1;
  };
  return {after(rows), after(columns)};
}

Spread spread_of(const ShareSums& sums) {
  if (sums.count == 0) {
    return {};
  }
  const auto count = static_cast<double>(sums.count);
  const double sum = std::accumulate(sums.sums, sums.sums + ShareSums::lanes, 0.0);
  const double squares = std::accumulate(sums.squares, sums.squares + ShareSums::lanes, 0.0);
  return {count, sums.origin + sum / count, std::max(squares - sum * sum / count, 0.0)};
}

} // namespace

Spread Spread::operator+(const Spread& other) const {
  if (count == 0 || other.count == 0) {
    return count == 0 ? other : *this;
  }
  const double gap = other.mean - mean;
  const double share = other.count / (count + other.count);
  return {count + other.count, mean + gap * share,
          squares + other.squares + gap * gap * count * share};
}

MapParts MapSurvey::run(const Bitmap& object, Levels& map, const LevelScale& scale) {
  const SaliencyKernels& kernel = kernels<SaliencyKernels>();
  const auto [split_y, split_x] = split_of(object);
  const LevelRows& rows = map.rows();
  counts_ = {};
  sums_ = {};
  std::uint8_t* levels = levels_.reserve(rows.width + word_bits);
  std::fill_n(levels, word_bits, 0);
  for (Index y = 0; y < rows.height; ++y) {
    const PartedRow row{object.bits().at(0, y, 0), rows.height, rows.width, split_x};
    const std::size_t first = y < split_y ? 0 : 4;
    if (!map.is_bytes()) {
      kernel.add_shares(map.row(y, scale), row, &sums_[first], levels);
    }
    kernel.count_levels(map.is_bytes() ? rows.row<std::uint8_t>(y) : levels, row, &counts_[first]);
  }

  // Bytes are scaled by the kits' own steps, since the truncation shows their rounding.
  const double low = scale.offset / 255;
  const double span = (scale.offset + scale.divisor) / 255 - low;
  MapParts parts;
  for (std::size_t level = 0; level < 256; ++level) {
    const double share = (static_cast<double>(level) / 255 - low) / span;
    const std::size_t bin =
        map.is_bytes() ? static_cast<std::size_t>(std::clamp(share * 255, 0.0, 255.0)) : level;
    for (std::size_t part = 0; part < counts_.size(); ++part) {
      Index count = 0;
      for (const auto& stripe : counts_[part].counts) {
        count += stripe[level];
      }
      parts.histograms[part % 2][bin] += count;
      Spread& spread = parts.quadrants[part / 2][part % 2];
      spread = spread + Spread{static_cast<double>(count), share, 0};
    }
  }
  for (std::size_t part = 0; part < sums_.size() && !map.is_bytes(); ++part) {
    parts.quadrants[part / 2][part % 2] = spread_of(sums_[part]);
  }
  return parts;
}

} // namespace maskgauge::detail
