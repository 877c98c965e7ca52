// The scores that need the pixels of two frames, from their traces.
#include <maskgauge/gauge.hpp>

#include "scoring/rows.hpp"
#include "scoring/trace_parts.hpp"

namespace maskgauge {
using namespace detail;
namespace {

/// Moves `parts` past the ignored pixels, if there are any, and returns them.
std::span<const std::byte> take_ignored(TraceReader& parts) {
  if (parts.empty() || TraceReader(parts).take<TraceHeader>().metric != ignored_part) {
    return {};
  }
  return parts.take_bytes(parts.take<TraceHeader>().bytes);
}

} // namespace

void Gauge::link(const Trace& before, const Trace& now, std::span<double> values) const {
  TraceReader earlier_parts(before);
  std::optional<TraceHeader> earlier;
  std::span<const std::byte> earlier_bytes;
  TraceReader parts(now);
  const std::span<const std::byte> earlier_ignored = take_ignored(earlier_parts);
  const std::span<const std::byte> ignored = take_ignored(parts);
  while (!parts.empty()) {
    const auto header = parts.take<TraceHeader>();
    const std::span<const std::byte> bytes = parts.take_bytes(header.bytes);
    while (!earlier_parts.empty() && (!earlier || earlier->key() < header.key())) {
      earlier = earlier_parts.take<TraceHeader>();
      earlier_bytes = earlier_parts.take_bytes(earlier->bytes);
    }
    if (!earlier || earlier->key() != header.key()) {
      continue;
    }
    TraceReader::require(header.metric < metrics_.size() && header.first_value < values.size());
    const auto link_family = [&]<class F>(const F& family) {
      if constexpr (requires { F::traced; }) {
        const std::span<double> own = values.subspan(header.first_value);
        TraceReader::require(width_of(family) <= own.size());
        const double* row = own.data();
        auto scores = take_scores(family, row);
        detail::link(family, TraceReader(earlier_bytes, earlier_ignored),
                     TraceReader(bytes, ignored), scores);
        put_scores(scores, own.begin());
      }
    };
    std::visit(link_family, metrics_[header.metric].family);
  }
}

} // namespace maskgauge
