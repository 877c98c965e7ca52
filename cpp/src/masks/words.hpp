// Walking masks word by word, in the order in which they are stored.
#pragma once

#include "masks/bitmap.hpp"
#include "masks/pieces.hpp"

#include <maskgauge/mask.hpp>

namespace maskgauge::detail {

inline Axes stored_order(const Mask& mask) {
  const AnyView* view = mask.view();
  return view != nullptr ? memory_order(view->shape, view->byte_strides)
                         : mask.packed().pieces().order();
}

/// Calls visit(z, y, column, bits) for each word of a bitmap that is not empty.
template <class Visit> void for_each_word(const Bitmap& bitmap, Visit visit) {
  const Box& box = bitmap.box();
  for (Index column = box.first_column(); column < box.end_column(); ++column) {
    for (Index z = box.begin[0]; z < box.end[0]; ++z) {
      for (Index y = box.begin[1]; y < box.end[1]; ++y) {
        if (const Word bits = *bitmap.bits().at(z, y, column); bits != 0) {
          visit(z, y, column, bits);
        }
      }
    }
  }
}

} // namespace maskgauge::detail
