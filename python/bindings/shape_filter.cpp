#include "streams.hpp"

#include <maskgauge/shape_filter.hpp>

#include <utility>

namespace maskgauge::python {
namespace {

template <class Filter> void bind_filter(py::module_& module, const char* name) {
  bind_stream<Filter>(module, name)
      .def(py::init(
          [](const GainSchedule& gain, py::handle k21, py::handle k22, py::handle patience) {
            const FilterOptions options{to_number(k21, "k21"), to_number(k22, "k22"),
                                        to_integer(patience, "patience")};
            return std::make_unique<Guarded<Filter>>(Filter(gain, options));
          }))
      .def(py::init([](const py::function& estimate_flow, py::handle patience) {
        return std::make_unique<Guarded<Filter>>(Filter(DefaultFilterOptions{
            to_flow_function(estimate_flow), to_integer(patience, "patience")}));
      }));
}

/// A new array of `Element`, which a step's method `write` fills.
template <class Element, class Step, class T>
py::array written(const Step& step, void (Step::*write)(const View<T>&) const, const Dims& shape) {
  py::array out = new_array<Element>(shape);
  const View<T> view = writable_view<T>(out);
  {
    const Unlocked unlocked;
    (step.*write)(view);
  }
  return out;
}

/// In the first of the types that holds every label.
template <class T, class... Wider> py::array label_image(const LabelStep& step) {
  if constexpr (sizeof...(Wider) > 0) {
    if (!std::ranges::all_of(step.objects,
                             [](const auto& object) { return std::in_range<T>(object.first); })) {
      return label_image<Wider...>(step);
    }
  }
  return written<T>(step, &LabelStep::write_labels<T>, step.shape());
}

const char* status_name(const FilterStep& step) {
  constexpr std::array names{"absent", "started", "corrected", "coasting"};
  return names.at(static_cast<std::size_t>(step.status));
}

const Topic shape_filter_topic([](py::module_& module) {
  const FilterOptions defaults;
  module.attr("K21") = defaults.k21;
  module.attr("K22") = defaults.k22;
  module.attr("PATIENCE") = defaults.patience;

  py::class_<GainSchedule>(module, "GainSchedule")
      .def(py::init<double>())
      .def(py::init([](std::vector<double> contrasts, std::vector<double> gains,
                       std::optional<double> margin, std::optional<Index> bins,
                       std::optional<std::array<double, 2>> range) {
        return GainSchedule(std::move(contrasts), std::move(gains), {margin, bins, range});
      }))
      .def("__call__", py::vectorize([](const GainSchedule* schedule, double contrast) {
             return (*schedule)(contrast);
           }));

  py::class_<FilterStep>(module, "FilterStep")
      .def_property_readonly("status", status_name)
      .def_readonly("gain", &FilterStep::gain)
      .def_readonly("contrast", &FilterStep::contrast)
      .def_property_readonly(
          "position",
          [](const FilterStep& step) { return std::pair(step.position.x, step.position.y); })
      .def_property_readonly(
          "velocity",
          [](const FilterStep& step) { return std::pair(step.velocity.x, step.velocity.y); })
      .def("revised", &FilterStep::revised, py::call_guard<Unlocked>())
      .def("mask",
           [](const FilterStep& step) {
             return written<bool>(step, &FilterStep::write_mask, step.shape());
           })
      .def("probability",
           [](const FilterStep& step) {
             return written<float>(step, &FilterStep::write_probability, step.shape());
           })
      .def("deformation", [](const FilterStep& step) {
        return written<float>(step, &FilterStep::write_deformation,
                              {step.shape()[0], step.shape()[1], 2});
      });

  py::class_<LabelStep>(module, "LabelStep")
      .def("objects", [](const LabelStep& step) { return step.objects; })
      .def("revised", &LabelStep::revised, py::call_guard<Unlocked>())
      .def("labels", label_image<std::uint8_t, std::uint16_t, std::int32_t, std::int64_t>);

  bind_filter<ShapeFilter>(module, "ShapeFilter");
  bind_filter<LabelShapeFilter>(module, "LabelShapeFilter");
});

} // namespace
} // namespace maskgauge::python
