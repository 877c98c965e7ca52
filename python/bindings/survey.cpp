#include "convert.hpp"

#include <maskgauge/survey.hpp>

namespace maskgauge::python {
namespace {

py::tuple survey_columns(const PackedMask& mask, Index lines) {
  Survey found;
  {
    const Unlocked unlocked;
    found = survey(mask, lines);
  }
  constexpr py::ssize_t fields = 7;
  py::array_t<Index> columns({fields, std::ssize(found.values)});
  auto cells = columns.mutable_unchecked<2>();
  py::ssize_t place = 0;
  for (const ValueSurvey& each : found.values) {
    py::ssize_t field = 0;
    for (const Index count : {each.value, each.area, each.on_border, each.sampled, each.inside,
                              each.beside_zero, each.beside_other}) {
      cells(field++, place) = count;
    }
    ++place;
  }
  return py::make_tuple(columns, found.border);
}

const Topic survey_topic([](py::module_& module) { module.def("survey", survey_columns); });

} // namespace
} // namespace maskgauge::python
