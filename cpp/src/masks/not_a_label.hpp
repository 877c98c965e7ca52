#pragma once

#include "base/element.hpp"

#include <maskgauge/errors.hpp>

namespace maskgauge::detail {

/// Throws for an element of the argument `name` that to_label does not take.
[[noreturn]] inline void refuse_as_label(std::string_view name, Word bits, ElementType type) {
  throw InputError(InputError::Kind::encoding,
                   std::string(name) + " holds " + text(bits, type) +
                       ", but labels are whole numbers below 2^63",
                   {"for logits or probabilities take the argmax over the classes first",
                    "for one class apply a threshold (logits > 0, probabilities > 0.5)"});
}

} // namespace maskgauge::detail
