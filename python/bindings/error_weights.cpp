#include "gauge.hpp"

#include <maskgauge/error_weights.hpp>

namespace maskgauge::python {
namespace {

/// The gauge's first family is the perceptual one.
py::array weights_of_errors(const BoundGauge& bound, py::handle reference, py::handle prediction,
                            py::handle valid) {
  const HeldFrame held(reference, prediction, valid);
  const Dims& shape = held.reference.if_given()->shape();
  check_shape(shape, "reference");
  py::array weights = new_array<float>(shape);
  const View<float> out = writable_view<float>(weights);
  {
    const Unlocked unlocked;
    error_weights(held.reference, held.prediction, out,
                  std::get<Perceptual>(bound.gauge.metrics()[0].family), bound.gauge.options(),
                  held.valid.if_given());
  }
  return weights;
}

const Topic error_weights_topic([](py::module_& module) {
  module.def("error_weights", weights_of_errors);
});

} // namespace
} // namespace maskgauge::python
