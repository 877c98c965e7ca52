// Between an element's bits, as the kernels compare them, and the number that they stand for.
#pragma once

#include "box.hpp"

#include <optional>
#include <string>

namespace maskgauge::detail {

/// The bits that make an element non-zero.
Word significant_bits(ElementType type);
double to_number(Word bits, ElementType type);
/// Empty unless the element is a whole number that a Label holds.
std::optional<Label> to_label(Word bits, ElementType type);
/// Empty unless the type holds the label exactly.
std::optional<Word> to_bits(Label label, ElementType type);
std::string text(Word bits, ElementType type);

} // namespace maskgauge::detail
