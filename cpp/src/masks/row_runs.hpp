// Runs of pixels row by row, for finding connected components.
#pragma once

#include "base/disjoint_sets.hpp"

#include <vector>

namespace maskgauge::detail {

/// Runs are numbered in reading order. Memory is kept for reuse.
class RowRuns {
public:
  struct Run {
    std::int32_t begin;
    std::int32_t end;
  };

  void clear() {
    runs_.clear();
    starts_.assign(1, 0);
  }
  /// Adds a run to the first row that has not been ended.
  void add(const Run& run) { runs_.push_back(run); }
  void end_row() { starts_.push_back(size()); }

  /// How many rows have been ended.
  [[nodiscard]] Index rows() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(runs_.size()); }
  [[nodiscard]] const Run& operator[](std::uint32_t run) const { return runs_[run]; }
  /// The row's runs are those from here up to the start of the next row.
  [[nodiscard]] std::uint32_t start_of(Index row) const {
    return starts_[static_cast<std::size_t>(row)];
  }

  /// Joins the runs of two rows that share a column. With `diagonal`, adjacent columns do too.
  void join_rows(Index earlier, Index later, bool diagonal, DisjointSets& sets) const {
    const Run* const runs = runs_.data();
    const std::int32_t reach = diagonal ? 1 : 0;
    const std::uint32_t one_end = start_of(earlier + 1);
    const std::uint32_t other_end = start_of(later + 1);
    for (std::uint32_t one = start_of(earlier), other = start_of(later);
         one < one_end && other < other_end;) {
      if (runs[one].begin < runs[other].end + reach && runs[other].begin < runs[one].end + reach) {
        sets.join(one, other);
      }
      const bool ends_first = runs[one].end < runs[other].end;
      one += ends_first ? 1 : 0;
      other += ends_first ? 0 : 1;
    }
  }

private:
  std::vector<Run> runs_;
  std::vector<std::uint32_t> starts_{0};
};

} // namespace maskgauge::detail
