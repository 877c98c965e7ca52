// Columns of numbers, to and from NumPy.
#pragma once

#include "convert.hpp"

namespace maskgauge::python {

/// One column of `rows`, which lie one after another and are `width` long, as an array of T.
template <class T, class Stored>
py::array_t<T> column_of(const std::vector<Stored>& rows, std::size_t column = 0,
                         std::size_t width = 1) {
  const std::size_t size = rows.size() / width;
  py::array_t<T> out(static_cast<py::ssize_t>(size));
  T* const to = out.mutable_data();
  const Stored* const from = rows.data();
  for (std::size_t row = 0; row < size; ++row) {
    to[row] = static_cast<T>(from[row * width + column]);
  }
  return out;
}

} // namespace maskgauge::python
