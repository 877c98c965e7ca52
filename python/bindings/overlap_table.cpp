#include "gauge.hpp"

#include <maskgauge/assignment.hpp>
#include <maskgauge/overlap_table.hpp>

namespace maskgauge::python {
namespace {

/// (label, area, on_void) for each object.
py::list object_tuples(const std::vector<OverlapTable::Object>& objects) {
  py::list tuples;
  for (const auto& [label, area, on_void] : objects) {
    tuples.append(py::make_tuple(label, area, on_void));
  }
  return tuples;
}

const Topic overlap_table_topic([](py::module_& module) {
  py::class_<OverlapTable>(module, "OverlapTable")
      .def(py::init([](py::handle reference, py::handle prediction, py::handle ignore,
                       py::handle valid, py::handle threads) {
             const HeldFrame frame(reference, prediction, valid);
             const std::vector<Label> ignored = to_labels(ignore, "ignore");
             const int most_threads = to_threads(threads);
             const Unlocked unlocked;
             return overlap_table(frame.reference, frame.prediction, ignored,
                                  frame.valid.if_given(), most_threads);
           }),
           py::arg("reference"), py::arg("prediction"), py::arg("ignore") = py::tuple(),
           py::arg("valid") = py::none(), py::arg("threads") = 1)
      .def_property_readonly("reference",
                             [](const OverlapTable& self) { return object_tuples(self.reference); })
      .def_property_readonly(
          "prediction", [](const OverlapTable& self) { return object_tuples(self.prediction); })
      .def_property_readonly("cells",
                             [](const OverlapTable& self) {
                               py::list cells;
                               for (const auto& [row, column, pixels] : self.cells) {
                                 cells.append(py::make_tuple(self.reference[row].label,
                                                             self.prediction[column].label,
                                                             pixels));
                               }
                               return cells;
                             })
      .def_readonly("scored", &OverlapTable::scored)
      .def_readonly("reference_overlaps", &OverlapTable::reference_overlaps)
      .def_readonly("prediction_overlaps", &OverlapTable::prediction_overlaps);

  module.def("best_assignment", [](Index rows, Index columns,
                                   const std::vector<std::tuple<Index, Index, double>>& entries) {
    std::vector<Candidate> candidates;
    candidates.reserve(entries.size());
    for (const auto& [row, column, weight] : entries) {
      candidates.push_back({row, column, weight});
    }
    return best_assignment(rows, columns, candidates);
  });
});

} // namespace
} // namespace maskgauge::python
