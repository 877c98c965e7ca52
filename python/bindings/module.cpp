#include "convert.hpp"

#include <maskgauge/runtime.hpp>

PYBIND11_MODULE(_core, module) {
  using namespace maskgauge;
  module.def("default_threads", default_threads);
  module.def("simd_level", simd_level);
  module.def("simd_levels", simd_levels);
  for (const python::Topic* topic = python::Topic::first; topic != nullptr; topic = topic->next) {
    topic->bind_topic(module);
  }
}
