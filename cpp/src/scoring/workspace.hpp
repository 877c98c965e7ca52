// The scratch memory of calls that are given none.
#pragma once

#include <maskgauge/gauge.hpp>

namespace maskgauge::detail {

/// The calling thread's own workspace, or `temporary` if the shape is too large to keep memory for.
Workspace& workspace_for(const Dims& shape, Workspace& temporary);

} // namespace maskgauge::detail
