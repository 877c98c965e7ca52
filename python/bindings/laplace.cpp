#include "convert.hpp"

#include <maskgauge/laplace.hpp>

namespace maskgauge::python {
namespace {

/// A property that shows one of the field's images as an array, with no copy.
template <class Shown, class Stored> auto image(std::vector<Stored> LaplaceField::* member) {
  return [member](const py::object& self) {
    const auto& field = self.cast<const LaplaceField&>();
    const std::vector<py::ssize_t> shape(field.shape.begin(), field.shape.end());
    return py::array(py::dtype::of<Shown>(), shape, (field.*member).data(), self);
  };
}

py::list trajectories(const LaplaceField& field, py::handle every) {
  const Index stride = to_integer(every, "every");
  std::vector<Trajectory> traced;
  {
    const Unlocked unlocked;
    traced = field.trajectories(stride);
  }
  py::list lines;
  for (Trajectory& points : traced) {
    lines.append(py::array_t<double>({std::ssize(points), py::ssize_t{2}}, points[0].data()));
    points = Trajectory();
  }
  return lines;
}

LaplaceField solve(py::handle reference, py::handle prediction, py::handle spacing) {
  const HeldMask held_reference(reference, "reference");
  const HeldMask held_prediction(prediction, "prediction");
  const LaplaceFieldOptions options{to_spacing(spacing)};
  const Unlocked unlocked;
  return laplace_field(held_reference, held_prediction, options);
}

const Topic laplace_topic([](py::module_& module) {
  py::class_<LaplaceField>(module, "LaplaceField")
      .def(py::init(&solve))
      .def_property_readonly("potential", image<double>(&LaplaceField::potential))
      .def_property_readonly("length", image<double>(&LaplaceField::length))
      .def_property_readonly("unmatched", image<bool>(&LaplaceField::unmatched))
      .def("trajectories", &trajectories);
});

} // namespace
} // namespace maskgauge::python
