#include "soft_mask.hpp"

#include "gauge.hpp"

#include <maskgauge/threshold_sweep.hpp>

namespace maskgauge::python {
namespace {

/// A packed mask or a run-length code, which is binary, as an array.
py::array levels_array(py::handle levels, const char* name) {
  if (!py::isinstance<py::dict>(levels) && !py::isinstance<PackedMask>(levels) &&
      !py::isinstance<Reference>(levels)) {
    return as_mask_array(levels, name);
  }
  return py::type::of<PackedMask>()(levels).attr("unpack")();
}

HeldSoftMask hold_soft_mask(py::handle levels, const std::string& name, py::handle white,
                            py::handle threshold, py::handle hard, py::handle trimap) {
  const auto number = [](py::handle value, const char* keyword) {
    return value.is_none() ? std::nullopt : std::optional(to_number(value, keyword));
  };
  const py::array array = levels_array(levels, name.c_str());
  HeldSoftMask held{
      array,
      py::none(),
      HeldMask::optional(hard, name.c_str()),
      {view_of(array, name.c_str()), number(white, "white"), number(threshold, "threshold")}};
  held.mask.hard = held.hard.if_given();
  if (!trimap.is_none()) {
    const py::array own = as_mask_array(trimap, "trimap");
    held.mask.trimap = view_of(own, "trimap");
    held.trimap = own;
  }
  return held;
}

std::vector<Measurement> measure_at_thresholds(const BoundGauge& bound, py::handle reference,
                                               py::handle levels,
                                               const std::vector<double>& thresholds,
                                               py::handle valid) {
  const HeldMask truth(reference, "reference");
  const HeldMask scored = HeldMask::optional(valid, "valid");
  const py::array array = as_mask_array(levels, "prediction");
  const AnyView view = view_of(array, "prediction");
  const Unlocked unlocked;
  return measure_thresholds(bound.gauge, truth, view, thresholds, scored.if_given());
}

const Topic soft_mask_topic([](py::module_& module) {
  const auto none = [](const char* name) { return py::arg(name) = py::none(); };
  py::class_<HeldSoftMask>(module, "SoftMask")
      .def(py::init(&hold_soft_mask), py::arg("levels"), py::arg("name"), none("white"),
           none("threshold"), none("hard"), none("trimap"))
      .def_property_readonly(
          "shape", [](const HeldSoftMask& self) { return to_tuple(self.mask.levels.shape); });
  module.def("measure_thresholds", measure_at_thresholds);
  module.attr("SALIENCY_CURVES") = py::tuple(py::cast(Saliency::curves));
});

} // namespace
} // namespace maskgauge::python
