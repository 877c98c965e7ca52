// A frame's Trace is a list of parts: one for each object and traced family.
#pragma once

#include <maskgauge/gauge.hpp>

#include "scoring/trace.hpp"

#include <cstring>
#include <utility>

namespace maskgauge::detail {

/// What comes before each part of a Trace. The parts are in the order of label, then of metric.
struct TraceHeader {
  Label label = 0;
  std::size_t metric = 0;
  std::size_t first_value = 0; ///< where the family's scores are, in Measurement::values
  std::size_t bytes = 0;

  [[nodiscard]] auto key() const { return std::pair(label, metric); }
};

/// The `metric` of a first part that holds the frame's ignored pixels.
inline constexpr std::size_t ignored_part = ~std::size_t{0};

/// Appends a part that `write` fills, unless it writes nothing.
template <class Write> void append_part(TraceHeader header, Trace& trace, Write write) {
  const std::size_t start = trace.size();
  TraceWriter(trace).put(header);
  write();
  header.bytes = trace.size() - start - sizeof header;
  std::memcpy(&trace[start], &header, sizeof header);
  trace.resize(header.bytes > 0 ? trace.size() : start);
}

} // namespace maskgauge::detail
