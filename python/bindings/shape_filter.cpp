#include "convert.hpp"

#include <maskgauge/shape_filter.hpp>

#include <mutex>
#include <utility>

namespace maskgauge::python {
namespace {

/// An array-like that may be None.
struct HeldArray {
  HeldArray(py::handle object, const char* name, decltype(&as_array) convert = as_array) {
    if (!object.is_none()) {
      const py::array array = convert(object, name);
      view = view_of(array, name);
      owner = array;
    }
  }
  py::object owner;
  std::optional<AnyView> view;
};

/// A filter that Python threads take turns at, since calls release the GIL.
template <class Filter> class Guarded {
public:
  Guarded(const GainSchedule& gain, py::handle k21, py::handle k22, py::handle patience)
      : filter_(gain,
                {to_number(k21, "k21"), to_number(k22, "k22"), to_integer(patience, "patience")}) {}

  auto update(py::handle measurement, py::handle image, py::handle flow) {
    const HeldMask mask = HeldMask::optional(measurement, "measurement");
    const HeldArray held_image(image, "image", as_image_array);
    const HeldArray held_flow(flow, "flow");
    const FilterInputs inputs{held_image.view, held_flow.view};
    const Unlocked release;
    const std::scoped_lock lock(mutex_);
    return mask.if_given() ? filter_.update(*mask.if_given(), inputs) : filter_.coast(inputs);
  }

  void reset() {
    const Unlocked release;
    const std::scoped_lock lock(mutex_);
    filter_.reset();
  }

private:
  Filter filter_;
  std::mutex mutex_;
};

template <class Filter> void bind_filter(py::module_& module, const char* name) {
  py::class_<Guarded<Filter>>(module, name)
      .def(py::init<const GainSchedule&, py::handle, py::handle, py::handle>())
      .def("update", &Guarded<Filter>::update)
      .def("reset", &Guarded<Filter>::reset);
}

/// A new array of `Element`, which a step's method `write` fills.
template <class Element, class Step, class T>
py::array written(const Step& step, void (Step::*write)(const View<T>&) const, const Dims& shape) {
  py::array out = py::array_t<Element>(std::vector<py::ssize_t>(shape.begin(), shape.end()));
  const View<T> view = writable_view<T>(out);
  {
    const Unlocked release;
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
      .def("labels", label_image<std::uint8_t, std::uint16_t, std::int32_t, std::int64_t>);

  bind_filter<ShapeFilter>(module, "ShapeFilter");
  bind_filter<LabelShapeFilter>(module, "LabelShapeFilter");
});

} // namespace
} // namespace maskgauge::python
