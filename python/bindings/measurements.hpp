// Many frames' measurements, stored densely. As Python objects they would take four times the
// memory of their rows.
#pragma once

#include <maskgauge/gauge.hpp>

#include <tuple>

namespace maskgauge::python {

/// Traces are not kept, so the frames should come from Gauge::measure_all.
struct Measurements {
  Measurements() = default;
  explicit Measurements(std::span<const Measurement> measurements);

  [[nodiscard]] Measurement at(std::size_t index) const;
  [[nodiscard]] std::size_t size() const { return frames.size(); }

  struct Place {
    std::size_t first_row;
    std::size_t rows;
    std::size_t absent_row;
    double diagonal;
  };
  static auto parts(auto& self) {
    return std::tie(self.frames, self.labels, self.present, self.values, self.absent, self.curves);
  }

  std::size_t width = 0;
  std::vector<Place> frames;
  std::vector<Label> labels;
  std::vector<std::uint8_t> present;
  std::vector<double> values;
  std::vector<double> absent;
  std::vector<double> curves; ///< as many for each frame
};

} // namespace maskgauge::python
