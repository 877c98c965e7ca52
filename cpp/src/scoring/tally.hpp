// Where only pixel counts are asked for, no label needs a bitmap: one pass counts them all, at a
// cost that does not depend on how many labels there are or how they are scattered.
#pragma once

#include "base/buffer.hpp"
#include "overlap/kernels/tally.hpp"
#include "scoring/pair.hpp"

#include <span>
#include <vector>

namespace maskgauge::detail {

/// Two views of the same pixels in the shape that is quickest to read, which counts do not mind.
std::pair<AnyView, AnyView> in_reading_order(const AnyView& reference, const AnyView& prediction);

/// A guess from one row. An overlap table counts such a mask in less time than a Tally does.
bool is_speckle_of_few_labels(const AnyView& mask);

class Tally {
public:
  /// Counts the one object, label 1. False unless both masks are binary, and are bytes that lie in
  /// row-major order without gaps.
  bool count_binary(const AnyView& reference, const AnyView& prediction);
  /// False unless every value is a whole number below 65,536. `ignore` is ascending.
  bool count(const AnyView& reference, const AnyView& prediction, std::span<const Label> ignore);
  /// The non-zero values of the scored pixels, ascending.
  [[nodiscard]] std::span<const Label> labels() const { return labels_; }
  [[nodiscard]] Counts of(Label label) const;
  [[nodiscard]] Counts of_no_object() const { return {.tn = scored_}; }

private:
  Buffer<SmallLabel> staged_;
  std::vector<LabelCount> counts_;
  std::vector<Label> labels_;
  Index scored_ = 0;
};

} // namespace maskgauge::detail
