#include "convert.hpp"

#include <maskgauge/runtime.hpp>

PYBIND11_MODULE(_core, module) {
  using namespace maskgauge;
  module.def("default_threads", default_threads);
  module.def("simd_level", simd_level, R"(The instruction set that the kernels use.

Returns:
    The best of `simd_levels()`, unless the variable MASKGAUGE_SIMD names another.

Examples:
    >>> simd_level() in simd_levels()
    True
)");
  module.def("simd_levels", simd_levels, R"(The instruction sets that this CPU can run.

Returns:
    Their names, such as "sse2", "avx2" and "avx512".

Examples:
    >>> len(simd_levels()) > 0
    True
)");
  for (const python::Topic* topic = python::Topic::first; topic != nullptr; topic = topic->next) {
    topic->bind_topic(module);
  }
}
