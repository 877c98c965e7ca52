#include <maskgauge/file_limits.hpp>

#include <bit>
#include <string>

namespace maskgauge {
namespace {

std::string power_text(Index power) {
  return "2^" + std::to_string(std::countr_zero(static_cast<std::uint64_t>(power)));
}

std::string size_text(std::span<const Index> shape) {
  if (shape.size() == 2) {
    return std::to_string(shape[1]) + " wide and " + std::to_string(shape[0]) + " high";
  }
  std::string text;
  for (const Index side : shape) {
    text += (text.empty() ? "" : " x ") + std::to_string(side);
  }
  return text;
}

} // namespace

void check_file_shape(std::span<const Index> shape) {
  Index pixels = 1;
  for (const Index side : shape) {
    if (side < 0 || side > longest_file_side || pixels * side > most_file_pixels) {
      throw std::invalid_argument("it claims to be " + size_text(shape) + "; the limit is " +
                                  power_text(most_file_pixels) + " pixels, and " +
                                  power_text(longest_file_side) + " along a side");
    }
    pixels *= side;
  }
}

} // namespace maskgauge
