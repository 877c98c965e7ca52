// Who matches whom, from an overlap table alone.
#pragma once

#include <maskgauge/matching.hpp>
#include <maskgauge/overlap_table.hpp>

namespace maskgauge::detail {

/// The pairs of Matcher::match at one threshold.
std::vector<InstancePair> pair_instances(const OverlapTable& table, MatchRule::By by,
                                         double threshold);

/// The pairs of Matcher::match_segments. The table was made with zero as void.
std::vector<InstancePair> pair_segments(const OverlapTable& table,
                                        std::span<const Segment> reference,
                                        std::span<const Segment> prediction);

} // namespace maskgauge::detail
