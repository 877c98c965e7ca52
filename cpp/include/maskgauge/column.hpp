// What tables, summaries and rankings need to know about a score.
#pragma once

#include <cstdint>
#include <string>

namespace maskgauge {

enum class Better : std::uint8_t { higher, lower };

enum class Unit : std::uint8_t {
  none,
  pixels,         ///< a whole number
  length,         ///< in spacing units; a summary caps it at the frame's diagonal
  squared_length, ///< a summary caps it at the squared diagonal
};

struct Column {
  std::string name;
  Better better;
  Unit unit;
};

} // namespace maskgauge
