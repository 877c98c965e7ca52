#include "gauge.hpp"

#include <maskgauge/scorer.hpp>

#include <mutex>
#include <utility>

namespace maskgauge::python {
namespace {

/// A TableScorer that Python threads may share: they take turns.
class SharedScorer {
public:
  SharedScorer(const BoundGauge& bound, bool count_empty)
      : gauge(bound), scorer_(bound.gauge, count_empty) {}

  /// Runs use(scorer, kept rows) in this thread's turn. The wait, too, is without the GIL.
  template <class Use> auto without_gil(Use use) {
    const py::gil_scoped_release unlocked;
    const std::scoped_lock turn(mutex_);
    return use(scorer_, rows_);
  }
  /// For work so short that taking the GIL back would cost more. Whoever holds the mutex needs no
  /// GIL before it lets go.
  template <class Use> auto briefly(Use use) {
    const std::scoped_lock turn(mutex_);
    return use(scorer_, rows_);
  }

  BoundGauge gauge;

private:
  std::mutex mutex_;
  TableScorer scorer_;
  Table rows_;
};

std::optional<Index> to_frame(py::handle frame) {
  return frame.is_none() ? std::nullopt : std::optional(to_integer(frame, "frame"));
}

void update(SharedScorer& self, py::handle reference, py::handle prediction, py::handle valid,
            py::handle frame, const py::dict& out) {
  const HeldFrame held(reference, prediction, valid);
  const FrameOptions options{held.valid.if_given(), to_frame(frame)};
  self.gauge.write(self.without_gil([&](TableScorer& scorer, Table& /*rows*/) {
    return scorer.push(held.reference, held.prediction, options).values;
  }),
                   out);
}

void push(SharedScorer& self, py::handle reference, py::handle prediction, py::handle valid,
          py::handle frame) {
  const HeldFrame held(reference, prediction, valid);
  const FrameOptions options{held.valid.if_given(), to_frame(frame)};
  self.without_gil([&](TableScorer& scorer, Table& rows) {
    rows.append(scorer.push(held.reference, held.prediction, options));
  });
}

void push_all(SharedScorer& self,
              const std::vector<std::tuple<py::object, py::object, py::object>>& masks) {
  std::vector<HeldFrame> held;
  std::vector<Frame> frames;
  for (const auto& [reference, prediction, valid] : masks) {
    const HeldFrame& frame = held.emplace_back(reference, prediction, valid);
    frames.push_back({frame.reference, frame.prediction, frame.valid.if_given()});
  }
  self.without_gil([&](TableScorer& scorer, Table& rows) { scorer.push_all(frames, rows); });
}

template <class T> py::array to_array(const std::vector<T>& values) {
  return py::array_t<T>(std::ssize(values), values.data());
}

template <class T>
py::array_t<T> column_of(const Table& table, std::size_t column, std::size_t width) {
  py::array_t<T> values(std::ssize(table.labels));
  T* out = values.mutable_data();
  for (std::size_t row = 0; row < table.size(); ++row) {
    out[row] = static_cast<T>(table.values.at(row * width + column));
  }
  return values;
}

py::dict columns_of(const Table& table, const BoundGauge& bound) {
  py::dict columns;
  columns["frame"] = to_array(table.frames);
  columns["label"] = to_array(table.labels);
  const std::size_t width = bound.names.size();
  for (std::size_t column = 0; column < width; ++column) {
    columns[bound.names[column]] = bound.gauge.columns()[column].unit == Unit::pixels
                                       ? py::array(column_of<Index>(table, column, width))
                                       : py::array(column_of<double>(table, column, width));
  }
  return columns;
}

/// A method of the Ledger that takes no argument.
template <auto method> auto call(SharedScorer& self) {
  return self.briefly([](Ledger& ledger, Table& /*rows*/) { return (ledger.*method)(); });
}

Ledger ledger_of(SharedScorer& self) {
  return self.briefly([](const Ledger& ledger, Table& /*rows*/) { return ledger; });
}

const Topic scorer_topic([](py::module_& module) {
  py::class_<Summary>(module, "Summary")
      .def_readonly("means", &Summary::means)
      .def_readonly("infinite", &Summary::infinite)
      .def_readonly("objects", &Summary::objects)
      .def_readonly("frames", &Summary::frames)
      .def(py::pickle(
          [](const Summary& self) {
            return std::tuple(self.means, self.infinite, self.objects, self.frames);
          },
          [](const std::tuple<std::vector<double>, std::vector<Index>, Index, Index>& state) {
            return std::apply([](const auto&... parts) { return Summary{parts...}; }, state);
          }));

  py::class_<Table>(module, "Table")
      .def("columns", columns_of)
      .def_property_readonly("counted",
                             [](const Table& self) {
                               return py::array(py::dtype::of<bool>(), std::ssize(self.counted),
                                                self.counted.data());
                             })
      .def_property_readonly("diagonal",
                             [](const Table& self) { return to_array(self.diagonals); });

  using State = std::tuple<BoundGauge, bool, std::vector<double>>;
  py::class_<SharedScorer>(module, "Scorer")
      .def(py::init<const BoundGauge&, bool>(), py::arg("gauge"), py::arg("count_empty") = false)
      .def("update", update)
      .def("push", push, py::arg("reference"), py::arg("prediction"), py::arg("valid") = py::none(),
           py::arg("frame") = py::none())
      .def("push_all", push_all)
      .def(
          "record",
          [](SharedScorer& self, const Measurement& measurement, std::optional<Index> frame) {
            self.briefly(
                [&](Ledger& ledger, Table& rows) { ledger.record(measurement, frame, rows); });
          },
          py::arg("measurement"), py::arg("frame") = py::none())
      .def("take_rows",
           [](SharedScorer& self) {
             return self.briefly(
                 [](Ledger& /*ledger*/, Table& rows) { return std::exchange(rows, {}); });
           })
      .def("end_sequence", call<&Ledger::end_sequence>)
      .def("reset", call<&Ledger::reset>)
      .def("summary", call<&Ledger::summary>)
      .def("object_summaries", call<&Ledger::object_summaries>)
      .def("merge",
           [](SharedScorer& self, SharedScorer& other) {
             const Ledger theirs = ledger_of(other);
             self.briefly([&](Ledger& ledger, Table& /*rows*/) { ledger.merge(theirs); });
           })
      .def(py::pickle(
          [](SharedScorer& self) {
            const Ledger ledger = ledger_of(self);
            return State(self.gauge, ledger.counts_empty(), ledger.save());
          },
          [](const State& state) {
            auto self = std::make_unique<SharedScorer>(std::get<0>(state), std::get<1>(state));
            self->briefly(
                [&](Ledger& ledger, Table& /*rows*/) { ledger.restore(std::get<2>(state)); });
            return self;
          }));
});

} // namespace
} // namespace maskgauge::python
