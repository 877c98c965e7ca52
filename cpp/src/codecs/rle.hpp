#pragma once

#include <maskgauge/rle.hpp>

namespace maskgauge::detail {

/// As read_rle, for the inside of a JSON string, in which characters may be escaped.
void read_escaped_rle(std::string_view compressed_counts, RunMask& out);

/// As draw_polygon, but leaves `out.unite_runs()` to the caller, who may have more to draw.
void append_polygon(std::span<const double> corners, RunMask& out);

/// The area of a box in JSON, as [x, y, width, height]; NaN for any other list.
double box_area(std::string_view json);

} // namespace maskgauge::detail
