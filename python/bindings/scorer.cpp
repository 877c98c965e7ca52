#include "columns.hpp"
#include "gauge.hpp"
#include "measurements.hpp"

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
    const Unlocked unlocked;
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

void record_all(SharedScorer& self, const Measurements& measurements, const Numbers<Index>& frames,
                bool separate) {
  if (frames.size() != std::ssize(measurements)) {
    throw py::value_error("there must be a number for each frame");
  }
  const Index* numbers = frames.data();
  self.without_gil([&](Ledger& ledger, Table& rows) {
    for (std::size_t index = 0; index < measurements.size(); ++index) {
      ledger.record(measurements.at(index), numbers[index], rows);
      if (separate) {
        ledger.end_sequence();
      }
    }
  });
}

/// The columns by name, and then which rows count, their diagonals, and which are spurious.
py::tuple take_rows(SharedScorer& self) {
  const Table table =
      self.briefly([](Ledger& /*ledger*/, Table& rows) { return std::exchange(rows, {}); });
  py::dict columns;
  columns["frame"] = column_of<Index>(table.frames);
  columns["label"] = column_of<Label>(table.labels);
  const std::size_t width = self.gauge.names.size();
  for (std::size_t column = 0; column < width; ++column) {
    columns[self.gauge.names[column]] =
        is_whole(self.gauge.gauge.columns()[column].unit)
            ? py::array(column_of<Index>(table.values, column, width))
            : py::array(column_of<double>(table.values, column, width));
  }
  return py::make_tuple(columns, column_of<bool>(table.counted), column_of<double>(table.diagonals),
                        column_of<bool>(table.spurious));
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
      .def_readonly("curves", &Summary::curves)
      .def(py::pickle(
          [](const Summary& self) {
            return std::tuple(self.means, self.infinite, self.objects, self.frames, self.curves);
          },
          [](const std::tuple<std::vector<double>, std::vector<Index>, Index, Index,
                              std::vector<double>>& state) {
            return std::apply([](const auto&... parts) { return Summary{parts...}; }, state);
          }));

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
      .def("record_all", record_all)
      .def("take_rows", take_rows)
      .def("end_sequence", call<&Ledger::end_sequence>)
      .def("reset", call<&Ledger::reset>)
      .def("absent", call<&Ledger::absent>)
      .def("summary", call<&Ledger::summary>)
      .def("save", call<&Ledger::save>)
      .def("restore",
           [](SharedScorer& self, const std::vector<double>& state) {
             self.briefly([&](Ledger& ledger, Table& /*rows*/) { ledger.restore(state); });
           })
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
