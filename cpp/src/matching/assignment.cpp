// Costs are the negated weights. Every column that is still free has a potential of zero, and no
// other column has a higher one. So of the entries that are not listed, only those that lead to a
// free column can lie on a shortest path, and one number stands for all of them.
#include <maskgauge/assignment.hpp>

#include <cmath>
#include <limits>
#include <numeric>

namespace maskgauge {
namespace {

using Place = std::size_t;
constexpr Place none = std::numeric_limits<Place>::max();
constexpr double unreached = std::numeric_limits<double>::infinity();

struct Entry {
  Place column;
  double cost;
  Place candidate;
};

/// The order in which SciPy scans the columns that a search has not settled, which decides its
/// ties: descending at first, and the last column fills the place of each that leaves.
class ScanOrder {
public:
  explicit ScanOrder(Place columns) : column_at_(columns), place_of_(columns) {
    std::iota(column_at_.rbegin(), column_at_.rend(), Place{0});
    place_of_ = column_at_;
  }
  [[nodiscard]] Place place_of(Place column) const { return place_of_[column]; }
  /// The columns below this are no longer at their first place.
  [[nodiscard]] Place removed() const { return holes_.size(); }

  void remove(Place column) {
    const Place hole = place_of_[column];
    const Place last = column_at_[mirrored(holes_.size())];
    column_at_[hole] = last;
    place_of_[last] = hole;
    holes_.push_back(hole);
  }
  void restore() {
    for (Place step = 0; step < holes_.size(); ++step) {
      for (const Place place : {holes_[step], mirrored(step)}) {
        column_at_[place] = mirrored(place);
        place_of_[mirrored(place)] = place;
      }
    }
    holes_.clear();
  }

private:
  [[nodiscard]] Place mirrored(Place place) const { return column_at_.size() - 1 - place; }

  std::vector<Place> column_at_;
  std::vector<Place> place_of_;
  std::vector<Place> holes_;
};

/// Assigns every row. There are at least as many columns.
class Assigner {
public:
  Assigner(std::vector<Place> starts, std::vector<Entry> entries, Place columns)
      : starts_(std::move(starts)), entries_(std::move(entries)), rows_(starts_.size() - 1),
        columns_(columns), order_(columns), next_free_(columns + 1) {
    std::iota(next_free_.begin(), next_free_.end(), Place{0});
  }

  std::vector<Place> solve() {
    for (Place row = 0; row < rows_.size(); ++row) {
      augment(row, search(row));
    }
    std::vector<Place> chosen;
    for (Place row = 0; row < rows_.size(); ++row) {
      for (const Entry& entry : entries_of(row)) {
        if (entry.column == rows_[row].column) {
          chosen.push_back(entry.candidate);
        }
      }
    }
    std::ranges::sort(chosen);
    return chosen;
  }

private:
  struct Row {
    double potential = 0;
    Place column = none;
  };
  struct Column {
    double potential = 0;
    Place row = none;
    double distance = unreached;
    Place from = none; ///< the row before it on its shortest path
    bool settled = false;
  };

  [[nodiscard]] std::span<const Entry> entries_of(Place row) const {
    return std::span(entries_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }

  /// Of two columns at one distance, a free one wins. Then the last free or the first taken one.
  [[nodiscard]] bool precedes(Place one, Place other) const {
    const Column& first = columns_[one];
    const Column& second = columns_[other];
    if (first.distance != second.distance) {
      return first.distance < second.distance;
    }
    if ((first.row == none) != (second.row == none)) {
      return first.row == none;
    }
    const Place ahead = order_.place_of(one);
    const Place behind = order_.place_of(other);
    return first.row == none ? ahead > behind : ahead < behind;
  }

  /// The free column that is scanned last.
  Place last_free() {
    Place last = order_.removed();
    while (next_free_[last] != last) {
      last = next_free_[last] = next_free_[next_free_[last]];
    }
    for (Place column = 0; column < order_.removed(); ++column) {
      if (columns_[column].row == none &&
          (last == columns_.size() || order_.place_of(column) > order_.place_of(last))) {
        last = column;
      }
    }
    return last;
  }

  void reach(Place place, Place row, double distance) {
    Column& column = columns_[place];
    if (!column.settled && distance < column.distance) {
      if (column.distance == unreached) {
        open_.push_back(place);
      }
      column.distance = distance;
      column.from = row;
    }
  }

  /// Dijkstra's search from a row to the nearest free column, which it returns.
  Place search(Place row) {
    double distance = 0;
    double unlisted = unreached; // The distance of any free column by an entry that is not listed.
    Place unlisted_from = none;
    for (;;) {
      const double potential = rows_[row].potential;
      for (const Entry& entry : entries_of(row)) {
        const Column& column = columns_[entry.column];
        const double through = distance + entry.cost - potential - column.potential;
        if (through < unlisted) {
          reach(entry.column, row, through);
        }
      }
      if (distance - potential < unlisted) {
        unlisted = distance - potential;
        unlisted_from = row;
      }
      const auto nearest = std::ranges::min_element(
          open_, [&](Place one, Place other) { return precedes(one, other); });
      if (nearest == open_.end() || columns_[*nearest].distance >= unlisted) {
        const Place sink = last_free();
        reach(sink, unlisted_from, unlisted);
        return sink;
      }
      const Place place = *nearest;
      Column& column = columns_[place];
      if (column.row == none) {
        return place;
      }
      *nearest = open_.back();
      open_.pop_back();
      order_.remove(place);
      settled_.push_back(place);
      column.settled = true;
      distance = column.distance;
      row = column.row;
    }
  }

  void augment(Place start, Place sink) {
    const double length = columns_[sink].distance;
    rows_[start].potential += length;
    for (const Place place : settled_) {
      Column& column = columns_[place];
      rows_[column.row].potential += length - column.distance;
      column.potential -= length - column.distance;
    }
    for (Place place = sink; place != none;) {
      Column& column = columns_[place];
      column.row = column.from;
      std::swap(rows_[column.row].column, place);
    }
    next_free_[sink] = sink + 1;
    for (std::vector<Place>* reached : {&open_, &settled_}) {
      for (const Place place : *reached) {
        columns_[place].distance = unreached;
        columns_[place].settled = false;
      }
      reached->clear();
    }
    order_.restore();
  }

  std::vector<Place> starts_;
  std::vector<Entry> entries_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  ScanOrder order_;
  std::vector<Place> next_free_; ///< leads from a column toward the first free one from there on
  std::vector<Place> open_;
  std::vector<Place> settled_;
};

} // namespace

std::vector<std::size_t> best_assignment(Index rows, Index columns,
                                         std::span<const Candidate> candidates) {
  for (const auto& [row, column, weight] : candidates) {
    if (row < 0 || row >= rows || column < 0 || column >= columns || !std::isfinite(weight) ||
        weight < 0) {
      throw std::invalid_argument("the candidate (" + std::to_string(row) + ", " +
                                  std::to_string(column) +
                                  ") must lie in the matrix, with a finite weight of 0 or more");
    }
  }
  if (candidates.empty()) {
    return {};
  }
  // The shorter side takes the part of the rows.
  const auto along = columns < rows ? &Candidate::column : &Candidate::row;
  const auto across = columns < rows ? &Candidate::row : &Candidate::column;
  std::vector<Place> starts(static_cast<Place>(std::min(rows, columns)) + 1);
  for (const Candidate& candidate : candidates) {
    starts[static_cast<Place>(candidate.*along)] += candidate.weight > 0 ? 1 : 0;
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Entry> entries(starts.back());
  for (Place place = 0; place < candidates.size(); ++place) {
    if (const Candidate& candidate = candidates[place]; candidate.weight > 0) {
      entries[--starts[static_cast<Place>(candidate.*along)]] = {
          static_cast<Place>(candidate.*across), -candidate.weight, place};
    }
  }
  return Assigner(std::move(starts), std::move(entries),
                  static_cast<Place>(std::max(rows, columns)))
      .solve();
}

} // namespace maskgauge
