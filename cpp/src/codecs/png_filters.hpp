// PNG's row filters (ISO/IEC 15948, section 9), undone on runs. Where a filtered row and the row
// above both stay the same, each filter soon repeats its result, so the rest is one step.
#pragma once

#include "codecs/kernels/inflate.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace maskgauge::detail {

enum class Filter : std::uint8_t { none, sub, up, average, paeth };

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

/// The row is at `start` in the runs of `filtered`. Returns the run that follows it.
template <int pixel_bytes, Filter filter>
const EqualRun* unfilter(const EqualRun* filtered, std::int32_t start, const EqualRun* above,
                         std::int32_t length, EqualRun* row) {
  constexpr bool looks_up = filter >= Filter::up;
  above += above->end == 0 ? 1 : 0;
  *row = {0, 0};
  std::uint32_t left = 0;
  std::uint32_t corner = 0;
  for (std::int32_t x = 0; x < length;) {
    const std::int32_t end = std::min(filtered->end - start, looks_up ? above->end : length);
    const std::uint32_t change = filtered->bytes;
    const std::uint32_t up = above->bytes;
    std::uint32_t pixel = filter == Filter::none ? change : 0;
    for (int index = 0; filter != Filter::none && index < pixel_bytes; ++index) {
      const int predicted =
          predict<filter>(byte_of(left, index), byte_of(up, index), byte_of(corner, index));
      const auto byte = static_cast<std::uint8_t>(byte_of(change, index) + predicted);
      pixel |= std::uint32_t{byte} << (8 * index);
    }
    const bool repeats = filter == Filter::none || filter == Filter::up ||
                         (filter == Filter::average ? pixel == left : change == 0);
    x = repeats ? end : x + 1;
    row += pixel != left ? 1 : 0;
    *row = {x, pixel};
    left = pixel;
    corner = up;
    filtered += filtered->end - start == x ? 1 : 0;
    above += looks_up && above->end == x ? 1 : 0;
  }
  return filtered;
}

template <int pixel_bytes, class... Arguments>
const EqualRun* unfilter_by(Filter filter, Arguments... arguments) {
  switch (filter) {
  case Filter::none:
    return unfilter<pixel_bytes, Filter::none>(arguments...);
  case Filter::sub:
    return unfilter<pixel_bytes, Filter::sub>(arguments...);
  case Filter::up:
    return unfilter<pixel_bytes, Filter::up>(arguments...);
  case Filter::average:
    return unfilter<pixel_bytes, Filter::average>(arguments...);
  case Filter::paeth:
    return unfilter<pixel_bytes, Filter::paeth>(arguments...);
  }
  throw std::invalid_argument("a row has an unknown filter");
}

} // namespace maskgauge::detail
