// Counts that threads keep apart.
#pragma once

#include "contrast/sides.hpp"

namespace maskgauge::detail {

/// A table of counts for each worker and side.
class Tallies {
public:
  void clear(std::size_t workers, Index length);
  Count* of(const Batch& batch) { return of(batch.worker, batch.side); }
  Count* of(std::size_t worker, std::size_t side) {
    return counts_.data() + (2 * worker + side) * length_;
  }
  /// Moves every worker's counts to the first worker's tables. After Pass::frame_and_inside,
  /// side 1 then becomes the outside.
  void collect(Pass pass = Pass::sides);
  /// Collects the first `bins` counts of each side, after a pass of that kind.
  void write(Index bins, Pass pass, Histograms& out);

private:
  std::vector<Count> counts_;
  std::size_t length_ = 0;
};

/// n1 n2 / (n1 + n2): the sample size that the bias of an estimate follows.
inline double effective_size(double inside, double outside) {
  return inside * outside / std::max(inside + outside, 1.0);
}

} // namespace maskgauge::detail
