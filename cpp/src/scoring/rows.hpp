// A row holds the scores of each family in turn, as doubles.
#pragma once

#include <maskgauge/gauge.hpp>

#include "scoring/pair.hpp"

#include <algorithm>
#include <cmath>

namespace maskgauge::detail {

template <class Visit> void for_each_family(const std::vector<Metric>& metrics, Visit visit) {
  for (const Metric& metric : metrics) {
    std::visit(visit, metric.family);
  }
}

/// Reads a family's scores from a row, and moves `row` past them.
template <class F> typename F::Scores take_scores(const F& /*family*/, const double*& row) {
  typename F::Scores scores;
  F::Scores::fields(scores, [&]<class T>(const char* /*name*/, T& field, Better, Unit) {
    // A summary's row holds means of counts, which are NaN before the first frame.
    const double value = *row++;
    field = static_cast<T>(!std::is_integral_v<T> ? value
                           : std::isnan(value)    ? 0
                                                  : std::round(value));
  });
  return scores;
}

template <class F> std::size_t width_of(const F& /*family*/) {
  std::size_t width = 0;
  const typename F::Scores scores{};
  F::Scores::fields(scores, [&](const auto&... /*field*/) { ++width; });
  return width;
}

template <class S, class Output> void put_scores(const S& scores, Output out) {
  S::fields(scores, [&](const char* /*name*/, auto field, Better, Unit) {
    *out++ = static_cast<double>(field);
  });
}

/// Whether the pixel counts give every score.
inline bool needs_only_counts(const std::vector<Metric>& metrics) {
  return std::ranges::all_of(
      metrics, [](const Metric& metric) { return std::holds_alternative<Overlap>(metric.family); });
}

/// An object's entry in Measurement::present.
inline std::uint8_t presence(const Counts& counts) {
  return counts.tp + counts.fn > 0 ? 1 : counts.fp > 0 ? Measurement::only_predicted : 0;
}

} // namespace maskgauge::detail
