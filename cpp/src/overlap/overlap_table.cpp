#include <maskgauge/overlap_table.hpp>

#include "base/grid.hpp"
#include "base/parallel.hpp"
#include "overlap/packed_table.hpp"
#include "overlap/pair_counts.hpp"

#include <numeric>

namespace maskgauge {
using namespace detail;

namespace {

using Cell = OverlapTable::Cell;

/// One side's distinct labels, and the place of each among them.
class Places {
public:
  explicit Places(std::vector<Label> labels) {
    if (labels.empty()) {
      return;
    }
    const auto [least, most] = std::ranges::minmax(labels);
    least_ = least;
    if (offset(most) > 16 * labels.size()) {
      std::ranges::sort(labels);
      labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
      labels_ = std::move(labels);
      return;
    }
    // Labels that lie close together need no sorting.
    by_offset_.resize(offset(most) + 1);
    for (const Label label : labels) {
      by_offset_[offset(label)] = 1;
    }
    for (std::size_t each = 0; each < by_offset_.size(); ++each) {
      if (by_offset_[each] != 0) {
        by_offset_[each] = static_cast<std::uint32_t>(labels_.size());
        labels_.push_back(least + static_cast<Label>(each));
      }
    }
  }

  [[nodiscard]] std::uint32_t of(Label label) const {
    return by_offset_.empty() ? static_cast<std::uint32_t>(
                                    std::ranges::lower_bound(labels_, label) - labels_.begin())
                              : by_offset_[offset(label)];
  }
  [[nodiscard]] std::vector<OverlapTable::Object> objects() const {
    std::vector<OverlapTable::Object> objects(labels_.size());
    std::ranges::transform(labels_, objects.begin(),
                           [](Label label) { return OverlapTable::Object{label}; });
    return objects;
  }

private:
  [[nodiscard]] Word offset(Label label) const {
    return static_cast<Word>(label) - static_cast<Word>(least_);
  }

  std::vector<Label> labels_;
  Label least_ = 0;
  std::vector<std::uint32_t> by_offset_;
};

/// A stable counting sort by one coordinate, which is below `limit`.
void sort_by(std::uint32_t Cell::* coordinate, std::size_t limit, std::vector<Cell>& cells) {
  std::vector<std::size_t> starts(limit + 1);
  for (const Cell& cell : cells) {
    ++starts[cell.*coordinate + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Cell> sorted(cells.size());
  for (const Cell& cell : cells) {
    sorted[starts[cell.*coordinate]++] = cell;
  }
  cells.swap(sorted);
}

OverlapTable tabulate(const std::vector<ConfusionCell>& pairs, std::span<const Label> ignore) {
  const auto is_void = [&](Label label) {
    return std::ranges::find(ignore, label) != ignore.end();
  };
  std::vector<Label> in_reference;
  std::vector<Label> in_prediction;
  in_reference.reserve(pairs.size());
  in_prediction.reserve(pairs.size());
  for (const ConfusionCell& pair : pairs) {
    if (pair.reference != 0 && !is_void(pair.reference)) {
      in_reference.push_back(pair.reference);
    }
    if (pair.prediction != 0) {
      in_prediction.push_back(pair.prediction);
    }
  }
  const Places rows(std::move(in_reference));
  const Places columns(std::move(in_prediction));
  OverlapTable table{rows.objects(), columns.objects(), {}};

  std::vector<Cell>& cells = table.cells;
  cells.reserve(pairs.size());
  for (const auto& [reference, prediction, pixels] : pairs) {
    const std::uint32_t column = prediction != 0 ? columns.of(prediction) : 0;
    const bool scored = !is_void(reference);
    table.scored += scored ? pixels : 0;
    if (prediction != 0) {
      (scored ? table.prediction[column].area : table.prediction[column].on_void) += pixels;
    }
    if (reference != 0 && scored) {
      const std::uint32_t row = rows.of(reference);
      table.reference[row].area += pixels;
      if (prediction != 0) {
        cells.push_back({row, column, pixels});
      }
    }
  }
  const auto place = [](const Cell& cell) { return std::pair(cell.row, cell.column); };
  if (!std::ranges::is_sorted(cells, {}, place)) {
    sort_by(&Cell::column, table.prediction.size(), cells);
    sort_by(&Cell::row, table.reference.size(), cells);
  }
  std::size_t distinct = 0;
  for (const Cell& cell : cells) {
    if (distinct > 0 && place(cells[distinct - 1]) == place(cell)) {
      cells[distinct - 1].pixels += cell.pixels;
    } else {
      cells[distinct++] = cell;
    }
  }
  cells.resize(distinct);
  return table;
}

} // namespace

OverlapTable overlap_table(const Mask& reference, const Mask& prediction,
                           std::span<const Label> ignore, const std::optional<Mask>& valid,
                           int threads) {
  if (valid || reference.view() == nullptr || prediction.view() == nullptr) {
    check_threads(threads);
    check_masks(reference, prediction, valid);
    return packed_table(reference, prediction, ignore, valid);
  }
  return tabulate(count_pairs(*reference.view(), *prediction.view(), ignore, threads), ignore);
}

} // namespace maskgauge
