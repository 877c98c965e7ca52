#include <maskgauge/aggregator.hpp>

#include "scoring/capped.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace maskgauge {
using detail::capped;

namespace {

/// NaN is worse than any number.
double worse(double first, double second, Better better) {
  const bool is_second = better == Better::higher ? second < first : second > first;
  return is_second || std::isnan(second) ? second : first;
}

void require_fit(bool fits) {
  if (!fits) {
    throw std::invalid_argument("the rows or the state were made with other columns");
  }
}

} // namespace

ObjectMeans::ObjectMeans(std::span<const Column> columns, State state)
    : objects_(std::move(state)) {
  std::ranges::transform(columns, std::back_inserter(units_), &Column::unit);
  for (const auto& [label, object] : objects_) {
    require_fit(object.sums.size() == units_.size() &&
                (object.infinite.empty() || object.infinite.size() == units_.size()));
  }
}

void ObjectMeans::add(const Table& rows) {
  const std::size_t width = units_.size();
  require_fit(rows.values.size() == rows.size() * width && rows.counted.size() == rows.size() &&
              rows.spurious.size() == rows.size() && rows.diagonals.size() == rows.size());
  // Every allocation comes first. Merging the newcomers leaves them where they are in memory.
  State newcomers;
  owners_.clear();
  for (std::size_t index = 0; index < rows.size(); ++index) {
    auto place = objects_.find(rows.labels[index]);
    if (place == objects_.end()) {
      place = newcomers.try_emplace(newcomers.end(), rows.labels[index]);
      place->second.sums.resize(width);
    }
    if (std::ranges::any_of(rows.row(index), [](double value) { return std::isinf(value); })) {
      place->second.infinite.reserve(width);
    }
    owners_.push_back(&place->second);
  }
  if (objects_.empty()) {
    objects_.swap(newcomers);
  }
  objects_.merge(newcomers);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    add_row(rows, index, *owners_[index]);
  }
}

void ObjectMeans::add_row(const Table& rows, std::size_t index, Object& object) const {
  const bool counted = rows.counted[index] != 0;
  if (!counted && object.frames > 0) {
    return;
  }
  const std::span<const double> row = rows.row(index);
  for (std::size_t column = 0; column < row.size(); ++column) {
    const double value = capped(row[column], units_[column], rows.diagonals[index]);
    object.sums[column] = object.frames > 0 ? object.sums[column] + value : value;
    if (counted && std::isinf(row[column])) {
      object.infinite.resize(row.size());
      ++object.infinite[column];
    }
  }
  if (counted) {
    ++object.frames;
    object.spurious = object.spurious && rows.spurious[index] != 0;
  }
}

Aggregator::Aggregator(std::span<const Column> columns)
    : Aggregator(columns,
                 {std::vector<double>(columns.size()), std::vector<double>(columns.size())}) {}

Aggregator::Aggregator(std::span<const Column> columns, State state) : state_(std::move(state)) {
  for (const Column& column : columns) {
    rules_.push_back({column.better, column.unit == Unit::pixels || column.unit == Unit::amount});
  }
  check_width(state_.sums.size());
  check_width(state_.worst.size());
}

void Aggregator::check_width(std::size_t width) const { require_fit(width == rules_.size()); }

void Aggregator::add_object(std::span<const double> means, double presence, bool spurious) {
  check_width(means.size());
  for (std::size_t column = 0; column < means.size(); ++column) {
    state_.sums[column] += rules_[column].amount ? means[column] * presence
                           : spurious            ? 0
                                                 : means[column];
  }
  if (spurious) {
    add_spurious(means, 1);
  } else {
    ++state_.objects;
  }
}

void Aggregator::add_spurious(std::span<const double> worst, Index count) {
  for (std::size_t column = 0; count > 0 && column < worst.size(); ++column) {
    double& own = state_.worst[column];
    own = state_.spurious > 0 ? worse(own, worst[column], rules_[column].better) : worst[column];
  }
  state_.spurious += count;
}

void Aggregator::merge(const Aggregator& other) {
  require_fit(rules_ == other.rules_);
  for (std::size_t column = 0; column < rules_.size(); ++column) {
    state_.sums[column] += other.state_.sums[column];
  }
  add_spurious(other.state_.worst, other.state_.spurious);
  state_.objects += other.state_.objects;
  state_.sequences += other.state_.sequences;
}

std::vector<double> Aggregator::means(std::span<const double> absent) const {
  require_fit(absent.empty() || absent.size() == rules_.size());
  const auto objects = static_cast<double>(state_.objects);
  const auto spurious = static_cast<double>(state_.spurious);
  std::vector<double> means(rules_.size(), std::nan(""));
  for (std::size_t column = 0; state_.sequences > 0 && column < means.size(); ++column) {
    const double sum = state_.sums[column];
    double& mean = means[column];
    if (rules_[column].amount) {
      mean = sum / static_cast<double>(state_.sequences);
      continue;
    }
    if (objects > 0 || !absent.empty()) {
      mean = objects > 0 ? sum / objects : absent[column];
    }
    if (spurious > 0) {
      const double worst = state_.worst[column];
      const double of_all = objects > 0 ? (sum + spurious * worst) / (objects + spurious) : worst;
      mean = objects == 0 && std::isnan(mean) ? of_all : worse(mean, of_all, rules_[column].better);
    }
  }
  return means;
}

void Pool::add(const Key& key, std::span<const double> row) {
  require_fit(row.size() == width_);
  const auto place = kind_ == Kind::counts ? rows_.find(key) : rows_.end();
  if (place == rows_.end()) {
    rows_.emplace(key, std::vector(row.begin(), row.end()));
  } else {
    std::ranges::transform(place->second, row, place->second.begin(), std::plus());
  }
}

void Pool::merge(const State& other) {
  const State copy = &other == &rows_ ? other : State();
  for (const auto& [key, row] : &other == &rows_ ? copy : other) {
    add(key, row);
  }
}

} // namespace maskgauge
