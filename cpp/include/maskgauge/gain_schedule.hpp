// The shape filter's gain K11: one number, or a function of the contrast.
#pragma once

#include <maskgauge/contrast.hpp>

#include <vector>

namespace maskgauge {

/// How far beyond the shape the filter measures contrast, unless a schedule says otherwise.
inline constexpr double default_margin = 10;

/// Straight lines between knots, and level beyond the first and the last.
class GainSchedule {
public:
  /// A fixed gain from 0 to 1, which needs no image.
  GainSchedule(double gain);
  /// `contrasts` rise strictly, `gains` never rise, and both lie from 0 to 1. `measure` is how the
  /// contrasts were measured, and so how the filter will measure them.
  GainSchedule(std::vector<double> contrasts, std::vector<double> gains,
               const ContrastOptions& measure = {.margin = default_margin});

  /// A contrast of NaN is unknown, and gets the highest gain.
  [[nodiscard]] double operator()(double contrast) const;

  [[nodiscard]] bool fixed() const { return contrasts_.empty(); }
  [[nodiscard]] const std::vector<double>& contrasts() const { return contrasts_; }
  [[nodiscard]] const std::vector<double>& gains() const { return gains_; }
  [[nodiscard]] const ContrastOptions& measure() const { return measure_; }

private:
  std::vector<double> contrasts_;
  std::vector<double> gains_;
  ContrastOptions measure_;
};

} // namespace maskgauge
