#pragma once

#include "masks/bitmap.hpp"

#include <maskgauge/run_mask.hpp>

namespace maskgauge::detail {

/// Calls visit(column, row_begin, row_end) for each part of a run that lies in one column.
template <class Visit> void for_each_column_run(const RunMask& mask, Visit visit) {
  const Index height = mask.height;
  Index column = -1;
  Index top = -height; // The place of the column's first pixel.
  for (const RunMask::Run run : mask.runs) {
    for (Index begin = run.begin; begin < run.end;) {
      if (begin >= top + height) {
        // Runs mostly go on in the next column, which spares the division.
        column = begin < top + 2 * height ? column + 1 : begin / height;
        top = column * height;
      }
      const Index end = std::min<Index>(run.end, top + height);
      visit(column, begin - top, end - top);
      begin = end;
    }
  }
}

/// The mask's transpose, in its smallest box.
void paint_transposed(const RunMask& mask, Bitmap& out);

} // namespace maskgauge::detail
