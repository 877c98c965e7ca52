#pragma once

#include "convert.hpp"

#include <maskgauge/gauge.hpp>

#include <algorithm>

namespace maskgauge::python {

/// In the order of Unit.
inline constexpr std::array unit_names{"none",           "pixels", "length",
                                       "squared_length", "amount", "outside_pixels"};

/// A Gauge with the Python objects that every result needs, made once.
struct BoundGauge {
  explicit BoundGauge(Gauge core);
  /// Sets each score of a row in `out`, counts as integers.
  void write(std::span<const double> row, const py::dict& out) const;

  Gauge gauge;
  py::tuple names;
  py::tuple metrics;
};

/// The three mask arguments of a frame.
struct HeldFrame {
  HeldFrame(py::handle reference_mask, py::handle prediction_mask, py::handle valid_mask)
      : reference(reference_mask, "reference"), prediction(prediction_mask, "prediction"),
        valid(HeldMask::optional(valid_mask, "valid")) {}

  HeldMask reference;
  HeldMask prediction;
  HeldMask valid;
};

/// An array of plain values, for a pickle.
template <class T> py::bytes to_bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T> void from_bytes(const py::bytes& bytes, std::vector<T>& values) {
  const std::string_view text = bytes;
  values.resize(text.size() / sizeof(T));
  text.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
}

} // namespace maskgauge::python
