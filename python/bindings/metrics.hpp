// Score families and their parameters, to and from plain Python data.
#pragma once

#include "convert.hpp"

#include <maskgauge/metrics.hpp>

namespace maskgauge::python {

/// None for the default, or an iterable of names and of dicts as to_settings gives them.
std::vector<Metric> to_metrics(py::handle metrics);
/// "family", "suffix" and each parameter.
py::dict to_settings(const Metric& metric);

} // namespace maskgauge::python
