#pragma once

#include "convert.hpp"

namespace maskgauge::python {

/// A dict of COCO's `size` and `counts` as a binary mask. Errors start with `name`.
PackedMask rle_mask(py::handle rle, const char* name);

} // namespace maskgauge::python
