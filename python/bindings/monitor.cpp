#include "streams.hpp"

#include <maskgauge/monitor.hpp>

namespace maskgauge::python {
namespace {

template <class Watcher> void bind_monitor(py::module_& module, const char* name) {
  bind_stream<Watcher>(module, name)
      .def(py::init([](const py::function& estimate_flow, py::handle patience) {
        return std::make_unique<Guarded<Watcher>>(
            Watcher({to_flow_function(estimate_flow), to_integer(patience, "patience")}));
      }));
}

const Topic monitor_topic([](py::module_& module) {
  py::class_<Risk>(module, "Risk")
      .def_readonly("risk", &Risk::risk)
      .def_readonly("unsteadiness", &Risk::unsteadiness)
      .def_readonly("beta", &Risk::beta)
      .def_readonly("drift", &Risk::drift)
      .def_readonly("fragmentation", &Risk::fragmentation)
      .def_readonly("vanished", &Risk::vanished);
  bind_monitor<Monitor>(module, "Monitor");
  bind_monitor<LabelMonitor>(module, "LabelMonitor");
});

} // namespace
} // namespace maskgauge::python
