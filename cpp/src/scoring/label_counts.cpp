#include "scoring/label_counts.hpp"

namespace maskgauge::detail {

LabelCounts::LabelCounts(const OverlapTable& table) : scored_(table.scored) {
  std::vector<Index> agreed(table.reference.size());
  for (const auto& [row, column, pixels] : table.cells) {
    agreed[row] += table.reference[row].label == table.prediction[column].label ? pixels : 0;
  }
  auto one = table.reference.begin();
  auto other = table.prediction.begin();
  while (one != table.reference.end() || other != table.prediction.end()) {
    const Label label = one == table.reference.end()      ? other->label
                        : other == table.prediction.end() ? one->label
                                                          : std::min(one->label, other->label);
    Counts counts;
    if (one != table.reference.end() && one->label == label) {
      counts.tp = agreed[static_cast<std::size_t>(one - table.reference.begin())];
      counts.fn = (one++)->area - counts.tp;
    }
    if (other != table.prediction.end() && other->label == label) {
      counts.fp = (other++)->area - counts.tp;
    }
    counts.tn = scored_ - counts.tp - counts.fp - counts.fn;
    labels_.push_back(label);
    counts_.push_back(counts);
  }
}

Counts LabelCounts::of(Label label) const {
  const auto found = std::ranges::lower_bound(labels_, label);
  return found != labels_.end() && *found == label
             ? counts_[static_cast<std::size_t>(found - labels_.begin())]
             : of_no_object();
}

} // namespace maskgauge::detail
