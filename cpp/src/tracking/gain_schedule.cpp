#include <maskgauge/gain_schedule.hpp>

#include "base/grid.hpp"

#include <cmath>

namespace maskgauge {

GainSchedule::GainSchedule(double gain) : gains_{gain}, measure_{.margin = default_margin} {
  detail::check_between(gain, 0, 1, "gain");
}

GainSchedule::GainSchedule(std::vector<double> contrasts, std::vector<double> gains,
                           const ContrastOptions& measure)
    : contrasts_(std::move(contrasts)), gains_(std::move(gains)), measure_(measure) {
  using detail::text;
  check_options(measure_);
  if (contrasts_.empty() || contrasts_.size() != gains_.size()) {
    throw std::invalid_argument(
        "a schedule needs one gain for each contrast, and at least one; got " +
        std::to_string(contrasts_.size()) + " contrasts and " + std::to_string(gains_.size()) +
        " gains");
  }
  for (std::size_t knot = 0; knot < gains_.size(); ++knot) {
    detail::check_between(contrasts_[knot], 0, 1, "contrasts");
    detail::check_between(gains_[knot], 0, 1, "gains");
    if (knot > 0 && contrasts_[knot] <= contrasts_[knot - 1]) {
      throw std::invalid_argument("contrasts must rise, got " + text(contrasts_[knot]) + " after " +
                                  text(contrasts_[knot - 1]));
    }
    if (knot > 0 && gains_[knot] > gains_[knot - 1]) {
      throw std::invalid_argument(
          "gains must never rise, as a higher beta is a fainter object; got " + text(gains_[knot]) +
          " after " + text(gains_[knot - 1]));
    }
  }
}

double GainSchedule::operator()(double contrast) const {
  if (fixed() || std::isnan(contrast) || contrast <= contrasts_.front()) {
    return gains_.front();
  }
  if (contrast >= contrasts_.back()) {
    return gains_.back();
  }
  const auto next =
      static_cast<std::size_t>(std::ranges::upper_bound(contrasts_, contrast) - contrasts_.begin());
  return std::lerp(gains_[next - 1], gains_[next],
                   (contrast - contrasts_[next - 1]) / (contrasts_[next] - contrasts_[next - 1]));
}

} // namespace maskgauge
