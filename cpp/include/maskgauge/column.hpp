// What tables, summaries and rankings need to know about a score.
#pragma once

#include <cstdint>
#include <string>

namespace maskgauge {

enum class Better : std::uint8_t { higher, lower };

enum class Unit : std::uint8_t {
  none,
  pixels,         ///< a whole number; a summary adds up those of a frame's objects
  length,         ///< in spacing units; a summary caps it at the frame's diagonal
  squared_length, ///< a summary caps it at the squared diagonal
  amount,         ///< adds up as pixels do, but need not be whole
  outside_pixels, ///< a whole number that does not add up, as objects share what is outside them
};

constexpr bool is_whole(Unit unit) { return unit == Unit::pixels || unit == Unit::outside_pixels; }

struct Column {
  std::string name;
  Better better;
  Unit unit;
};

} // namespace maskgauge
