#pragma once

#include "convert.hpp"

#include <maskgauge/soft_mask.hpp>

namespace maskgauge::python {

/// A SoftMask with the Python objects that it points into.
struct HeldSoftMask {
  py::array levels;
  py::object trimap;
  HeldMask hard;
  SoftMask mask;
};

} // namespace maskgauge::python
