#include "gauge.hpp"

#include "measurements.hpp"
#include "metrics.hpp"

namespace maskgauge::python {

BoundGauge::BoundGauge(Gauge core)
    : gauge(std::move(core)), names(gauge.columns().size()), metrics(gauge.metrics().size()) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    PyObject* name = py::str(gauge.columns()[index].name).release().ptr();
    PyUnicode_InternInPlace(&name);
    names[index] = py::reinterpret_steal<py::str>(name);
  }
  for (std::size_t index = 0; index < metrics.size(); ++index) {
    metrics[index] = to_settings(gauge.metrics()[index]);
  }
}

void BoundGauge::write(std::span<const double> row, const py::dict& out) const {
  if (row.size() != names.size()) {
    throw py::value_error("one row of scores was asked for, but the masks are not binary");
  }
  std::size_t index = 0;
  for (const py::handle name : names) {
    const py::object value = is_whole(gauge.columns()[index].unit)
                                 ? py::object(py::int_(static_cast<Index>(row[index])))
                                 : py::object(py::float_(row[index]));
    if (PyDict_SetItem(out.ptr(), name.ptr(), value.ptr()) != 0) {
      throw py::error_already_set();
    }
    ++index;
  }
}

namespace {

Objects to_objects(py::handle labels) {
  if (labels.is_none()) {
    return Objects::binary();
  }
  if (!py::isinstance<py::str>(labels)) {
    return Objects::listed(to_labels(labels, "labels"));
  }
  if (!labels.equal(py::str("all"))) {
    refuse_option("labels is " + py::repr(labels).cast<std::string>(),
                  "give 'all' or a list of values");
  }
  return Objects::all();
}

BoundGauge make_gauge(py::handle metrics, py::handle labels, py::handle ignore, py::handle spacing,
                      py::handle threads) {
  Options options{to_spacing(spacing), {}, to_threads(threads)};
  if (!ignore.is_none()) {
    options.ignore = to_labels(ignore, "ignore");
  }
  return BoundGauge(Gauge(to_metrics(metrics), std::move(options), to_objects(labels)));
}

/// The arguments that make the same gauge again.
py::tuple arguments_of(const BoundGauge& self) {
  const auto& [spacing, ignore, threads] = self.gauge.options();
  const auto& [mode, labels] = self.gauge.objects();
  const auto unless = [](bool none, const auto& value) {
    return none ? py::none() : py::cast(value);
  };
  return py::make_tuple(
      self.metrics,
      mode == Objects::Mode::all ? py::str("all") : unless(mode == Objects::Mode::binary, labels),
      ignore, unless(spacing.size() == 0, std::vector(spacing.begin(), spacing.end())),
      unless(threads == 0, threads));
}

Measurement measure(const BoundGauge& self, py::handle reference, py::handle prediction,
                    py::handle valid, bool still) {
  const HeldFrame held(reference, prediction, valid);
  const Unlocked unlocked;
  return self.gauge.measure(held.reference, held.prediction, held.valid.if_given(), still);
}

/// The trace that one call of measure_all leaves for the next.
struct CarriedTrace {
  Trace last;
};

using FrameTuple = std::tuple<py::object, py::object, py::object, bool>;

Measurements measure_all(const BoundGauge& self, const std::vector<FrameTuple>& masks,
                         CarriedTrace* carried, bool lead_in) {
  std::vector<HeldFrame> held;
  std::vector<Frame> frames;
  for (const auto& [reference, prediction, valid, follows] : masks) {
    const HeldFrame& frame = held.emplace_back(reference, prediction, valid);
    frames.push_back({frame.reference, frame.prediction, frame.valid.if_given(), follows});
  }
  // The trace is taken while the GIL is held, so that threads which share one do no harm.
  Trace last = carried != nullptr ? std::exchange(carried->last, {}) : Trace{};
  const auto give_back = [&] {
    if (carried != nullptr) {
      carried->last = std::move(last);
    }
  };
  Measurements measurements;
  try {
    const Unlocked unlocked;
    const std::vector<Measurement> all = self.gauge.measure_all(frames, last);
    measurements = Measurements(std::span(all).subspan(lead_in && !all.empty() ? 1 : 0));
  } catch (const FrameError& error) {
    give_back();
    const py::object type = py::module_::import("maskgauge._core").attr("FrameError");
    const py::object raised = type(error.what());
    raised.attr("index") = error.index();
    raised.attr("error") = to_typed_error(error);
    py::set_error(type, raised);
    throw py::error_already_set();
  }
  give_back();
  return measurements;
}

Measurement select_rows(const Measurement& self, const std::vector<std::size_t>& rows) {
  Measurement chosen{{}, {}, {}, self.absent, self.diagonal};
  for (const std::size_t row : rows) {
    chosen.labels.push_back(self.labels.at(row));
    chosen.present.push_back(self.present.at(row));
    for (std::size_t column = 0; column < self.absent.size(); ++column) {
      chosen.values.push_back(self.values.at(row * self.absent.size() + column));
    }
  }
  return chosen;
}

void bind_measurement(py::module_& module) {
  using State = std::tuple<std::vector<Label>, std::vector<std::uint8_t>, std::vector<double>,
                           std::vector<double>, double, py::bytes, py::bytes>;
  py::class_<Measurement>(module, "Measurement")
      .def_readonly("labels", &Measurement::labels)
      .def_property_readonly("values",
                             [](const Measurement& self) {
                               return py::array_t<double>({self.labels.size(), self.absent.size()},
                                                          self.values.data());
                             })
      .def("select", select_rows)
      .def(py::pickle(
          [](const Measurement& self) {
            return State(self.labels, self.present, self.values, self.absent, self.diagonal,
                         to_bytes(self.trace), to_bytes(self.curves));
          },
          [](const State& state) {
            const auto& [labels, present, values, absent, diagonal, trace, curves] = state;
            Measurement self{labels, present, values, absent, diagonal};
            from_bytes(trace, self.trace);
            from_bytes(curves, self.curves);
            return self;
          }));
}

const Topic gauge_topic([](py::module_& module) {
  module.def("family_names", family_names);
  bind_measurement(module);
  py::class_<CarriedTrace>(module, "Trace").def(py::init());
  module.attr("FrameError") = py::reinterpret_steal<py::object>(
      PyErr_NewException("maskgauge._core.FrameError", PyExc_ValueError, nullptr));

  py::class_<Column>(module, "Column")
      .def_readonly("name", &Column::name)
      .def_property_readonly("higher_is_better",
                             [](const Column& self) { return self.better == Better::higher; })
      .def_property_readonly("unit", [](const Column& self) {
        return unit_names.at(static_cast<std::size_t>(self.unit));
      });

  const auto none = [](const char* name) { return py::arg(name) = py::none(); };
  py::class_<BoundGauge>(module, "Gauge")
      .def(py::init(&make_gauge), none("metrics"), none("labels"), none("ignore"), none("spacing"),
           none("threads"))
      .def_readonly("names", &BoundGauge::names)
      .def_readonly("metrics", &BoundGauge::metrics)
      .def_property_readonly("arguments", arguments_of)
      .def_property_readonly("columns", [](const BoundGauge& self) { return self.gauge.columns(); })
      .def_property_readonly("soft",
                             [](const BoundGauge& self) { return self.gauge.has_soft_family(); })
      .def_property_readonly("hard",
                             [](const BoundGauge& self) { return self.gauge.has_hard_family(); })
      .def(
          "conclude",
          [](const BoundGauge& self, const std::vector<double>& curves, std::vector<double> means) {
            self.gauge.conclude(curves, means);
            return means;
          })
      .def("measure", measure, py::arg("reference"), py::arg("prediction"), none("valid"),
           py::arg("still") = false)
      .def("measure_all", measure_all, py::arg("frames"), none("trace"), py::arg("lead_in") = false)
      .def(
          "measure_pairs",
          [](const BoundGauge& self, py::handle reference, py::handle prediction,
             const std::vector<std::pair<Label, Label>>& pairs, py::handle valid) {
            const HeldFrame held(reference, prediction, valid);
            const Unlocked unlocked;
            return self.gauge.measure_pairs(held.reference, held.prediction, pairs,
                                            held.valid.if_given());
          },
          py::arg("reference"), py::arg("prediction"), py::arg("pairs"), none("valid"))
      .def("score",
           [](const BoundGauge& self, py::handle reference, py::handle prediction, py::handle valid,
              const py::dict& out) {
             self.write(measure(self, reference, prediction, valid, true).values, out);
           })
      .def(py::pickle(&arguments_of, [](const py::tuple& state) {
        return make_gauge(state[0], state[1], state[2], state[3], state[4]);
      }));
});

} // namespace
} // namespace maskgauge::python
