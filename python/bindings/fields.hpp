// Structs that name their members through `fields`, as dicts and as columns.
#pragma once

#include "convert.hpp"

namespace maskgauge::python {

template <class Struct> py::dict fields_dict(const Struct& item) {
  py::dict out;
  Struct::fields(item, [&](const char* name, auto value) { out[name] = value; });
  return out;
}

/// A NumPy array for each member.
template <class Struct> py::dict fields_columns(const std::vector<Struct>& items) {
  py::dict out;
  std::vector<void*> columns;
  const Struct example{};
  Struct::fields(example, [&]<class T>(const char* name, T /*value*/) {
    py::array_t<T> column(std::ssize(items));
    columns.push_back(column.mutable_data());
    out[name] = column;
  });
  for (std::size_t row = 0; row < items.size(); ++row) {
    auto column = columns.begin();
    Struct::fields(items[row], [&]<class T>(const char* /*name*/, T value) {
      static_cast<T*>(*column++)[row] = value;
    });
  }
  return out;
}

/// Calls visit(row) with each row, as a span, of an array of at least `width` columns.
template <class T, class Visit>
void for_each_row(const Numbers<T>& rows, Index width, Visit visit) {
  if (rows.ndim() != 2 || rows.shape(1) < width) {
    throw py::value_error("rows of " + std::to_string(width) + " numbers were expected");
  }
  for (Index row = 0; row < rows.shape(0); ++row) {
    visit(std::span(rows.data() + row * rows.shape(1), static_cast<std::size_t>(rows.shape(1))));
  }
}

template <class T> py::array_t<T> as_rows(const std::vector<T>& values, Index rows, Index width) {
  return py::array_t<T>({rows, width}, values.data());
}

} // namespace maskgauge::python
