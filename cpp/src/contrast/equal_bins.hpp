// Histograms over equal bins.
#pragma once

#include "contrast/tallies.hpp"

namespace maskgauge::detail {

/// `low` may equal `high`; the span may be any finite one.
EqualBins equal_bins(double low, double high, Index bins);
/// The value at which a bin begins.
double bin_edge(const EqualBins& bins, Index bin);
/// The bin of each pixel of a widened batch, or `spare` for one that is out of range.
void encode(const Batch& batch, int channels, const EqualBins& bins, Index spare,
            std::int32_t* codes);

/// Counts the joint histogram of all channels. With `check`, values that are not finite throw.
void count_equal_bins(Sides& sides, const EqualBins& bins, bool check, Tallies& tallies,
                      Histograms& out);

} // namespace maskgauge::detail
