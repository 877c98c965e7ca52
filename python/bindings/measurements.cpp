#include "measurements.hpp"

#include "gauge.hpp"

#include <algorithm>

namespace maskgauge::python {

Measurements::Measurements(std::span<const Measurement> measurements)
    : width(measurements.empty() ? 0 : measurements.front().absent.size()) {
  const auto extend = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  for (const Measurement& frame : measurements) {
    if (frame.values.size() != frame.labels.size() * width || frame.absent.size() != width ||
        width == 0) {
      throw std::invalid_argument("the measurements must come from the same metrics");
    }
    // The row of an absent object changes only with the frame's size.
    if (absent.empty() || !std::ranges::equal(std::span(absent).last(width), frame.absent)) {
      extend(absent, frame.absent);
    }
    frames.push_back(
        {labels.size(), frame.labels.size(), absent.size() / width - 1, frame.diagonal});
    extend(labels, frame.labels);
    extend(present, frame.present);
    extend(values, frame.values);
    extend(curves, frame.curves);
  }
  values.shrink_to_fit();
}

Measurement Measurements::at(std::size_t index) const {
  const Place& place = frames.at(index);
  const auto part = [](const auto& all, std::size_t first, std::size_t rows, std::size_t columns) {
    if ((first + rows) * columns > all.size()) {
      throw std::invalid_argument("the measurements are damaged");
    }
    const auto own = std::span(all).subspan(first * columns, rows * columns);
    return std::vector(own.begin(), own.end());
  };
  return {part(labels, place.first_row, place.rows, 1),
          part(present, place.first_row, place.rows, 1),
          part(values, place.first_row, place.rows, width),
          part(absent, place.absent_row, 1, width),
          place.diagonal,
          {},
          part(curves, index, 1, curves.size() / size())};
}

namespace {

py::tuple pickle_measurements(const Measurements& self) {
  return std::apply(
      [&](const auto&... parts) { return py::make_tuple(self.width, to_bytes(parts)...); },
      Measurements::parts(self));
}

Measurements unpickle_measurements(const py::tuple& state) {
  Measurements self;
  self.width = state[0].cast<std::size_t>();
  std::size_t index = 0;
  std::apply([&](auto&... parts) { (from_bytes(state[++index], parts), ...); },
             Measurements::parts(self));
  return self;
}

const Topic measurements_topic([](py::module_& module) {
  py::class_<Measurements>(module, "Measurements", "Measurements of one gauge, stored densely.")
      .def(py::init([](const std::vector<Measurement>& frames) { return Measurements(frames); }))
      .def("__len__", &Measurements::size)
      .def_property_readonly(
          "curves",
          [](const Measurements& self) {
            return py::array_t<double>(
                {self.size(), self.curves.size() / std::max<std::size_t>(self.size(), 1)},
                self.curves.data());
          })
      .def("__getitem__", &Measurements::at)
      .def(py::pickle(&pickle_measurements, &unpickle_measurements));
});

} // namespace
} // namespace maskgauge::python
