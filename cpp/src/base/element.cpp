#include "base/element.hpp"

#include "base/grid.hpp"

#include <bit>
#include <cmath>

namespace maskgauge::detail {
namespace {

/// The nearest half toward zero; nonsense if the number is out of range.
Word to_half(float whole_number) {
  const Word bits = std::bit_cast<std::uint32_t>(whole_number);
  return bits == 0 ? 0 : (bits >> 16 & 0x8000) | (((bits >> 13) - (112 << 10)) & 0x7fff);
}

Label sign_extended(Word bits, ElementType type) {
  const int spare = 64 - 8 * type.bytes;
  return static_cast<Label>(bits << spare) >> spare;
}

} // namespace

Word significant_bits(ElementType type) {
  return bit_range(0, 8 * type.bytes - (type.kind == NumberKind::floating ? 1 : 0));
}

double to_number(Word bits, ElementType type) {
  if (type.kind != NumberKind::floating) {
    return type.kind == NumberKind::signed_integer ? static_cast<double>(sign_extended(bits, type))
                                                   : static_cast<double>(bits);
  }
  return type.bytes == 2   ? static_cast<double>(Half{static_cast<std::uint16_t>(bits)})
         : type.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                           : std::bit_cast<double>(bits);
}

std::optional<Label> to_label(Word bits, ElementType type) {
  switch (type.kind) {
  case NumberKind::boolean:
    return bits != 0 ? 1 : 0;
  case NumberKind::signed_integer:
    return sign_extended(bits, type);
  case NumberKind::unsigned_integer:
    return bits >> 63 == 0 ? std::optional(static_cast<Label>(bits)) : std::nullopt;
  case NumberKind::floating:
    break;
  }
  const double number = to_number(bits, type);
  const bool whole = std::abs(number) < 0x1p63 && number == std::floor(number);
  return whole ? std::optional(static_cast<Label>(number)) : std::nullopt;
}

std::optional<Word> to_bits(Label label, ElementType type) {
  Word bits = static_cast<Word>(label) & bit_range(0, Index{8} * type.bytes);
  if (type.kind == NumberKind::floating) {
    bits = type.bytes == 2   ? to_half(static_cast<float>(label))
           : type.bytes == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(label))
                             : std::bit_cast<Word>(static_cast<double>(label));
  }
  return to_label(bits, type) == label ? std::optional(bits) : std::nullopt;
}

std::string text(Word bits, ElementType type) {
  const std::optional<Label> label = to_label(bits, type);
  return label ? std::to_string(*label) : text(to_number(bits, type));
}

} // namespace maskgauge::detail
