#include "fields.hpp"
#include "gauge.hpp"

#include <maskgauge/cityscapes.hpp>

namespace maskgauge::python {
namespace {

/// Rows of (reference, prediction, pixels).
py::array cell_rows(const std::vector<ConfusionCell>& cells) {
  py::array_t<Index> rows({std::ssize(cells), Index{3}});
  for (Index* out = rows.mutable_data(); const auto& [reference, prediction, pixels] : cells) {
    *out++ = reference;
    *out++ = prediction;
    *out++ = pixels;
  }
  return rows;
}

std::vector<ConfusionCell> count_cells(const HeldFrame& frame, std::span<const Label> ignore,
                                       int threads) {
  const Unlocked unlocked;
  return confusion_cells(frame.reference, frame.prediction, ignore, frame.valid.if_given(),
                         threads);
}

/// The GIL is held while cells are added, so that threads may share a Confusion.
void add_cells(Confusion& self, std::vector<ConfusionCell> cells) {
  try {
    self.add(std::move(cells));
  } catch (const UnknownClass& error) {
    const py::object type = py::module_::import("maskgauge._core").attr("UnknownClass");
    py::set_error(type, type(error.what(), error.value()));
    throw py::error_already_set();
  }
}

void add_cell_rows(Confusion& self, const Numbers<Index>& rows) {
  std::vector<ConfusionCell> cells;
  for_each_row(rows, 3, [&](auto row) { cells.push_back({row[0], row[1], row[2]}); });
  add_cells(self, std::move(cells));
}

void bind_confusion(py::module_& module) {
  module.attr("UnknownClass") = py::reinterpret_steal<py::object>(
      PyErr_NewException("maskgauge._core.UnknownClass", PyExc_ValueError, nullptr));
  module.def("confusion_cells", [](py::handle reference, py::handle prediction, py::handle valid,
                                   const std::vector<Label>& ignore) {
    return cell_rows(count_cells({reference, prediction, valid}, ignore, 1));
  });

  using State = std::tuple<std::vector<Label>, std::vector<Label>, int, Numbers<Index>>;
  py::class_<Confusion>(module, "Confusion")
      .def(py::init([](py::handle classes, py::handle ignore, py::handle threads) {
        return Confusion(to_labels(classes, "classes"), to_labels(ignore, "ignore"),
                         to_threads(threads));
      }))
      .def("update",
           [](Confusion& self, py::handle reference, py::handle prediction, py::handle valid) {
             add_cells(self,
                       count_cells({reference, prediction, valid}, self.ignore(), self.threads()));
           })
      .def("add", add_cell_rows)
      .def("merge", &Confusion::merge)
      .def("reset", &Confusion::reset)
      .def_property_readonly("classes", &Confusion::classes)
      .def_property_readonly("ignore", &Confusion::ignore)
      .def("cells", [](const Confusion& self) { return cell_rows(self.cells()); })
      .def("matrix",
           [](const Confusion& self) {
             py::array out = py::array_t<Index>({self.classes().size(), self.classes().size()});
             self.matrix(writable_view<Index>(out));
             return out;
           })
      .def("class_scores",
           [](const Confusion& self) { return fields_columns(self.class_scores()); })
      .def("summary", [](const Confusion& self) { return fields_dict(self.summary()); })
      .def(py::pickle(
          [](const Confusion& self) {
            return State(self.classes(), self.ignore(), self.threads(), cell_rows(self.cells()));
          },
          [](const State& state) {
            Confusion self(std::get<0>(state), std::get<1>(state), std::get<2>(state));
            add_cell_rows(self, std::get<3>(state));
            return self;
          }));
}

/// (label, name, iou, iiou) for each.
py::list group_tuples(const std::vector<cityscapes::GroupScores>& groups) {
  py::list tuples;
  for (const auto& [label, name, iou, iiou] : groups) {
    tuples.append(py::make_tuple(label, name, iou, iiou));
  }
  return tuples;
}

void bind_cityscapes(py::module_& module) {
  module.def("cityscapes_confusion", [] { return cityscapes::confusion(); });
  module.def("cityscapes_instances",
             [](const PackedMask& instance_ids, const PackedMask& prediction) {
               std::vector<double> values;
               {
                 const Unlocked unlocked;
                 for (const auto& each : cityscapes::found_instances(instance_ids, prediction)) {
                   values.insert(values.end(), {static_cast<double>(each.label),
                                                static_cast<double>(each.instances), each.as_class,
                                                each.as_category});
                 }
               }
               return as_rows(values, std::ssize(values) / 4, 4);
             });
  module.def("cityscapes_scores",
             [](const Confusion& pixels, const std::optional<Numbers<double>>& rows) {
               std::optional<std::vector<cityscapes::FoundInstances>> instances;
               if (rows) {
                 instances.emplace();
                 for_each_row(*rows, 4, [&](auto row) {
                   instances->push_back(
                       {static_cast<Label>(row[0]), static_cast<Index>(row[1]), row[2], row[3]});
                 });
               }
               const cityscapes::Scores scores = cityscapes::scores(pixels, instances);
               return py::make_tuple(fields_dict(scores), group_tuples(scores.classes),
                                     group_tuples(scores.categories));
             });
}

const Topic confusion_topic([](py::module_& module) {
  bind_confusion(module);
  bind_cityscapes(module);
});

} // namespace
} // namespace maskgauge::python
