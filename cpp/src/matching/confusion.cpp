#include <maskgauge/confusion.hpp>

#include <maskgauge/errors.hpp>

#include "base/grid.hpp"
#include "base/parallel.hpp"
#include "base/ratios.hpp"
#include "base/sort_unique.hpp"
#include "overlap/pair_counts.hpp"

namespace maskgauge {
using namespace detail;

namespace {

constexpr auto values_of = [](const ConfusionCell& cell) {
  return std::pair(cell.reference, cell.prediction);
};

/// Leaves one cell for each pair that has scored pixels, ascending.
void tidy(std::vector<ConfusionCell>& cells, std::span<const Label> ignore) {
  if (!std::ranges::is_sorted(cells, {}, values_of)) {
    std::ranges::sort(cells, {}, values_of);
  }
  auto kept = cells.begin();
  for (const ConfusionCell& cell : cells) {
    if (kept != cells.begin() && values_of(kept[-1]) == values_of(cell)) {
      kept[-1].pixels += cell.pixels;
    } else if (cell.pixels != 0 && std::ranges::count(ignore, cell.reference) == 0) {
      *kept++ = cell;
    }
  }
  cells.erase(kept, cells.end());
}

/// Where `value` is among ascending values, if it is.
inline std::optional<std::size_t> place_of(Label value, const std::vector<Label>& values) {
  // Classes mostly count from zero.
  if (const auto place = static_cast<std::size_t>(value);
      place < values.size() && values[place] == value) {
    return place;
  }
  const auto found = std::ranges::lower_bound(values, value);
  return found != values.end() && *found == value
             ? std::optional(static_cast<std::size_t>(found - values.begin()))
             : std::nullopt;
}

std::string listing(const std::vector<Label>& classes) {
  constexpr std::size_t most_named = 20;
  const std::string first = std::to_string(classes.front());
  const std::string last = std::to_string(classes.back());
  if (classes.size() > 2 &&
      static_cast<Word>(classes.back()) - static_cast<Word>(classes.front()) ==
          classes.size() - 1) {
    return first + " to " + last;
  }
  std::string named = first;
  for (std::size_t place = 1; place < std::min(classes.size(), most_named); ++place) {
    named += ", " + std::to_string(classes[place]);
  }
  return classes.size() > most_named ? named + ", ..., " + last : named;
}

std::vector<ConfusionCell> cells_of(const OverlapTable& table) {
  if (table.reference_overlaps || table.prediction_overlaps) {
    throw InputError(InputError::Kind::encoding,
                     std::string(table.reference_overlaps ? "reference" : "prediction") +
                         " has classes that overlap, but a confusion matrix needs one " +
                         "class for each pixel");
  }
  // What an object shares with no other lies on the other side's zeros.
  std::vector<Index> missed(table.reference.size());
  std::vector<Index> added(table.prediction.size());
  std::ranges::transform(table.reference, missed.begin(), &OverlapTable::Object::area);
  std::ranges::transform(table.prediction, added.begin(), &OverlapTable::Object::area);
  for (const auto& [row, column, pixels] : table.cells) {
    missed[row] -= pixels;
    added[column] -= pixels;
  }
  std::vector<ConfusionCell> cells{{0, 0, table.scored}};
  cells.reserve(1 + missed.size() + added.size() + table.cells.size());
  const auto add = [&](Label reference, Label prediction, Index pixels) {
    cells.push_back({reference, prediction, pixels});
    cells[0].pixels -= pixels;
  };
  for (std::size_t column = 0; column < added.size(); ++column) {
    add(0, table.prediction[column].label, added[column]);
  }
  auto cell = table.cells.begin();
  for (std::size_t row = 0; row < missed.size(); ++row) {
    add(table.reference[row].label, 0, missed[row]);
    for (; cell != table.cells.end() && cell->row == row; ++cell) {
      add(table.reference[row].label, table.prediction[cell->column].label, cell->pixels);
    }
  }
  return cells;
}

} // namespace

std::vector<ConfusionCell> confusion_cells(const Mask& reference, const Mask& prediction,
                                           std::span<const Label> ignore,
                                           const std::optional<Mask>& valid, int threads) {
  // For two views, these cells are what an overlap table would be made from.
  std::vector<ConfusionCell> cells =
      !valid && reference.view() != nullptr && prediction.view() != nullptr
          ? count_pairs(*reference.view(), *prediction.view(), ignore, threads)
          : cells_of(overlap_table(reference, prediction, ignore, valid, threads));
  tidy(cells, ignore);
  return cells;
}

Confusion::Confusion(std::vector<Label> classes, std::vector<Label> ignore, int threads)
    : classes_(std::move(classes)), ignore_(std::move(ignore)), threads_(threads) {
  if (classes_.empty()) {
    throw InputError(InputError::Kind::option, "classes is empty; give at least one");
  }
  check_threads(threads);
  sort_unique(classes_);
  sort_unique(ignore_);
}

void Confusion::update(const Mask& reference, const Mask& prediction,
                       const std::optional<Mask>& valid) {
  add(confusion_cells(reference, prediction, ignore_, valid, threads_));
}

void Confusion::refuse(Label value, const char* name) const {
  throw UnknownClass(name + (" holds " + std::to_string(value)) +
                         ", which is not among the classes " + listing(classes_),
                     value);
}

void Confusion::add(std::vector<ConfusionCell> cells) {
  if (std::ranges::any_of(cells, [](const ConfusionCell& cell) { return cell.pixels < 0; })) {
    throw InputError(InputError::Kind::other, "a cell's count of pixels is negative");
  }
  tidy(cells, ignore_);
  for (const ConfusionCell& cell : cells) {
    if (!place_of(cell.reference, classes_)) {
      refuse(cell.reference, "reference");
    }
  }
  for (const ConfusionCell& cell : cells) {
    if (!place_of(cell.prediction, classes_) && !place_of(cell.prediction, ignore_)) {
      refuse(cell.prediction, "prediction");
    }
  }
  if (cells_.empty()) {
    cells_ = std::move(cells);
    return;
  }
  // Soon a frame brings no new cell, and then nothing has to move.
  std::vector<ConfusionCell> fresh;
  auto known = cells_.begin();
  for (const ConfusionCell& cell : cells) {
    while (known != cells_.end() && values_of(*known) < values_of(cell)) {
      ++known;
    }
    if (known != cells_.end() && values_of(*known) == values_of(cell)) {
      known->pixels += cell.pixels;
    } else {
      fresh.push_back(cell);
    }
  }
  const auto middle = cells_.insert(cells_.end(), fresh.begin(), fresh.end());
  std::ranges::inplace_merge(cells_, middle, {}, values_of);
}

void Confusion::merge(const Confusion& other) {
  if (classes_ != other.classes_ || ignore_ != other.ignore_) {
    throw InputError(InputError::Kind::option,
                     "the two confusion matrices differ in their classes or in the "
                     "values that they ignore; make both with the same arguments");
  }
  add(other.cells_);
}

void Confusion::matrix(const View<Index>& out) const {
  const Index side = std::ssize(classes_);
  check_same_shape(out.shape(), "out", {side, side}, "the matrix");
  const auto at = [&](Index row, Index column) -> Index& {
    return out.data()[row * out.strides()[0] + column * out.strides()[1]];
  };
  for (Index row = 0; row < side; ++row) {
    for (Index column = 0; column < side; ++column) {
      at(row, column) = 0;
    }
  }
  for (const auto& [reference, prediction, pixels] : cells_) {
    if (const auto column = place_of(prediction, classes_)) {
      at(static_cast<Index>(*place_of(reference, classes_)), static_cast<Index>(*column)) = pixels;
    }
  }
}

std::vector<ClassScores> Confusion::class_scores() const {
  std::vector<ClassScores> scores(classes_.size());
  for (const auto& [reference, prediction, pixels] : cells_) {
    ClassScores& own = scores[*place_of(reference, classes_)];
    (reference == prediction ? own.tp : own.fn) += pixels;
    if (const auto other = place_of(prediction, classes_); other && reference != prediction) {
      scores[*other].fp += pixels;
    }
  }
  for (std::size_t place = 0; place < scores.size(); ++place) {
    ClassScores& each = scores[place];
    each.label = classes_[place];
    each.iou = ratio(each.tp, each.tp + each.fp + each.fn);
    each.dice = ratio(2 * each.tp, 2 * each.tp + each.fp + each.fn);
    each.precision = ratio(each.tp, each.tp + each.fp);
    each.accuracy = ratio(each.tp, each.tp + each.fn);
  }
  std::erase_if(scores,
                [&](const ClassScores& each) { return place_of(each.label, ignore_).has_value(); });
  return scores;
}

ConfusionSummary Confusion::summary() const {
  const std::vector<ClassScores> scores = class_scores();
  Index right = 0;
  Index pixels = 0;
  double weighted = 0;
  for (const ClassScores& each : scores) {
    right += each.tp;
    pixels += each.tp + each.fn;
    weighted += each.tp > 0 ? static_cast<double>(each.tp + each.fn) * each.iou : 0;
  }
  return {mean_of(scores, &ClassScores::iou), mean_of(scores, &ClassScores::dice),
          mean_of(scores, &ClassScores::accuracy), ratio(right, pixels), ratio(weighted, pixels)};
}

} // namespace maskgauge
