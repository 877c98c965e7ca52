#pragma once

#include "base/box.hpp"

namespace maskgauge::detail {

using SmallLabel = std::uint16_t;

/// The pixels of one label: in the reference alone, in both masks, and in the prediction.
struct LabelCount {
  std::array<std::uint32_t, 2> in_reference{}; ///< by whether the prediction agrees
  std::uint32_t in_prediction = 0;
  std::uint32_t padding = 0;
};

struct TallyKernels {
  /// Copies elements as small labels, and returns the union of their bits. That is above the
  /// largest SmallLabel if some element is not one.
  std::uint32_t (*narrow)(const std::byte* first, Index stride, Index count, ElementType type,
                          SmallLabel* out);
  /// Sets both labels to zero where the reference holds `value`, and returns how often.
  Index (*erase)(SmallLabel* reference, SmallLabel* prediction, Index count, SmallLabel value);
  /// Adds up runs of equal pairs. Both arrays can be read from -1 to a word past `count`.
  void (*add)(const SmallLabel* reference, const SmallLabel* prediction, Index count,
              LabelCount* counts);
};

} // namespace maskgauge::detail
