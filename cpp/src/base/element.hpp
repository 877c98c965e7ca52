// Between an element's bits, as the kernels compare them, and the number that they stand for.
#pragma once

#include "base/box.hpp"

#include <bit>
#include <optional>
#include <string>

namespace maskgauge::detail {

/// An IEEE float of 16 bits.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const std::uint32_t magnitude = (bits & 0x7fffU) << 13U;
    const float value = magnitude >= 0x0f800000U ? std::bit_cast<float>(magnitude | 0x7f800000U)
                                                 : std::bit_cast<float>(magnitude) * 0x1p112F;
    return (bits & 0x8000U) != 0 ? -value : value;
  }
};

/// The bits that make an element non-zero.
Word significant_bits(ElementType type);
double to_number(Word bits, ElementType type);
/// Empty unless the element is a whole number that a Label holds.
std::optional<Label> to_label(Word bits, ElementType type);
/// Empty unless the type holds the label exactly.
std::optional<Word> to_bits(Label label, ElementType type);
std::string text(Word bits, ElementType type);

} // namespace maskgauge::detail
