// A Gauge's settings, and what it does with finished rows. Measuring is in measure.cpp.
#include <maskgauge/gauge.hpp>

#include "base/parallel.hpp"
#include "base/sort_unique.hpp"
#include "scoring/rows.hpp"
#include "scoring/soft_pair.hpp"

namespace maskgauge {
using namespace detail;

Gauge::Gauge(std::vector<Metric> metrics, Options options, Objects objects)
    : metrics_(std::move(metrics)), options_(std::move(options)), objects_(std::move(objects)) {
  if (metrics_.empty()) {
    throw InputError(InputError::Kind::option, "metrics is empty",
                     {"name at least one family, such as overlap"});
  }
  check_spacing(options_.spacing);
  check_threads(options_.threads);
  sort_unique(options_.ignore);
  sort_unique(objects_.labels);
  if (objects_.mode == Objects::Mode::binary) {
    objects_.labels = {1};
  }

  for (const Metric& metric : metrics_) {
    const auto add_column = [&](const char* name, auto /*field*/, Better better, Unit unit) {
      const Column column{name + metric.suffix, better, unit};
      if (std::ranges::find(columns_, column.name, &Column::name) != columns_.end()) {
        throw InputError(InputError::Kind::option,
                         "metrics gives two scores the name " + column.name,
                         {"drop one of the families", "give it a suffix"});
      }
      columns_.push_back(column);
    };
    std::visit(
        [&]<class F>(const F& family) {
          check(family);
          if constexpr (requires { F::soft; }) {
            ++soft_families_;
          }
          if constexpr (requires { F::curves; }) {
            curve_values_ += F::curves.size() * F::curve_length;
          }
          const typename F::Scores scores{};
          F::Scores::fields(scores, add_column);
        },
        metric.family);
  }
}

void Gauge::check_row(std::span<const double> row) const {
  if (row.size() != columns_.size()) {
    throw std::invalid_argument("a row of " + std::to_string(row.size()) +
                                " scores was given for " + std::to_string(columns_.size()) +
                                " columns; measure it with the same metrics");
  }
}

void Gauge::follow(std::span<const double> before, std::span<double> row) const {
  check_row(before);
  check_row(row);
  const double* earlier = before.data();
  const double* now = row.data();
  for_each_family(metrics_, [&](const auto& family) {
    double* place = row.data() + (now - row.data());
    const auto previous = take_scores(family, earlier);
    auto scores = take_scores(family, now);
    if constexpr (requires { detail::follow(family, previous, scores); }) {
      detail::follow(family, previous, scores);
      put_scores(scores, place);
    }
  });
}

void Gauge::conclude(std::span<const double> curves, std::span<double> means) const {
  check_row(means);
  if (curves.size() != curve_values_) {
    throw std::invalid_argument("the curves were measured with other metrics");
  }
  const double* next = means.data();
  for_each_family(metrics_, [&]<class F>(const F& family) {
    [[maybe_unused]] double* place = means.data() + (next - means.data());
    [[maybe_unused]] auto scores = take_scores(family, next);
    if constexpr (requires { F::curves; }) {
      detail::conclude(family, curves, scores);
      put_scores(scores, place);
      curves = curves.subspan(F::curves.size() * F::curve_length);
    }
  });
}

Scores Gauge::scores(std::span<const double> row) const {
  check_row(row);
  Scores scores;
  const double* next = row.data();
  for_each_family(metrics_, [&]<class F>(const F& family) {
    std::get<std::optional<typename F::Scores>&>(Scores::slots(scores)) = take_scores(family, next);
  });
  return scores;
}

} // namespace maskgauge
