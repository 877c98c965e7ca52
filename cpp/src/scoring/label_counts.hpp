// Each label's pixel counts from a frame's overlap table, in place of a pair of bitmaps for each.
#pragma once

#include "scoring/pair.hpp"

#include <maskgauge/overlap_table.hpp>

namespace maskgauge::detail {

class LabelCounts {
public:
  explicit LabelCounts(const OverlapTable& table);

  /// The non-zero values of either mask, ascending.
  [[nodiscard]] std::span<const Label> labels() const { return labels_; }
  /// For a label other than zero.
  [[nodiscard]] Counts of(Label label) const;
  [[nodiscard]] Counts of_no_object() const { return {.tn = scored_}; }

private:
  std::vector<Label> labels_;
  std::vector<Counts> counts_;
  Index scored_;
};

} // namespace maskgauge::detail
