#pragma once

#include <maskgauge/view.hpp>

namespace maskgauge::detail {

template <class Out>
using Blend = void (*)(const float* first, const float* second, float share, Index count, Out* to);

struct ResizeKernels {
  /// to[i] lies `share[i]` of the way from row[lower[i]] to the element after it.
  void (*sample)(const float* row, const std::int32_t* lower, const float* share, Index count,
                 float* to);
  /// to[i] lies `share` of the way from first[i] to second[i].
  Blend<float> blend_floats;
  Blend<std::uint8_t> blend_bytes;
  Blend<std::uint16_t> blend_words;
};

} // namespace maskgauge::detail
