#include <maskgauge/threshold_sweep.hpp>

#include "base/kernels/dispatch.hpp"
#include "families/soft/kernels/saliency.hpp"
#include "masks/levels.hpp"
#include "scoring/frame.hpp"
#include "scoring/rows.hpp"

#include <cmath>
#include <iterator>
#include <numeric>

namespace maskgauge {
using namespace detail;

namespace {

/// How many scored pixels of the background (0) and of the object (1) have at least each byte.
using Tails = std::array<std::array<Index, 257>, 2>;

struct SweepScratch {
  Workspace workspace;
  Levels levels;
  Bitmap object;
  Buffer<std::uint8_t> ranks;
};

/// row_of(y) gives the bytes of each row of the frame, whose box `object` has.
template <class RowOf>
Tails count_tails(const Bitmap& object, const Bitmap& ignored, RowOf row_of) {
  const Box& frame = object.box();
  const Index rows = frame.empty() ? 0 : frame.length(0) * frame.length(1);
  std::array<LevelCounts, 4> counts{};
  Tails tails{};
  for (Index row = 0; row < rows; ++row) {
    const Index z = row / frame.length(1);
    const Index y = row % frame.length(1);
    const std::uint8_t* bytes = row_of(row);
    kernels<SaliencyKernels>().count_levels(
        bytes, {object.bits().at(z, y, 0), rows, frame.length(2), frame.length(2)}, counts.data());
    for (Index column = ignored.box().first_column(); column < ignored.box().end_column();
         ++column) {
      for (Word word = ignored.bits().word(z, y, column); word != 0; word &= word - 1) {
        --tails[0][bytes[column * word_bits + std::countr_zero(word)]];
      }
    }
  }
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t byte = 256; byte-- > 0;) {
      tails[side][byte] += tails[side][byte + 1];
      for (const auto& stripe : counts[side].counts) {
        tails[side][byte] += stripe[byte];
      }
    }
  }
  return tails;
}

Counts counts_from(const Tails& tails, std::size_t byte) {
  return {tails[1][byte], tails[0][byte], tails[1][0] - tails[1][byte],
          tails[0][0] - tails[0][byte]};
}

/// Bytes are counted as they are. Other levels are first ranked among the thresholds.
std::vector<Counts> count_cuts(SweepScratch& scratch, const Bitmap& ignored,
                               std::span<const double> thresholds) {
  const LevelRows& rows = scratch.levels.rows();
  std::vector<Counts> cuts;
  if (rows.type == ElementType::of<std::uint8_t>()) {
    const Tails tails =
        count_tails(scratch.object, ignored, [&](Index y) { return rows.row<std::uint8_t>(y); });
    for (const double threshold : thresholds) {
      cuts.push_back(counts_from(
          tails, static_cast<std::size_t>(std::clamp(std::ceil(threshold), 0.0, 256.0))));
    }
    return cuts;
  }
  std::uint8_t* ranks = scratch.ranks.reserve(rows.width + word_bits);
  while (!thresholds.empty()) {
    const std::span<const double> some = thresholds.first(std::min(thresholds.size(), most_ranks));
    std::vector ascending(some.begin(), some.end());
    std::ranges::sort(ascending);
    const Tails tails = count_tails(scratch.object, ignored, [&](Index y) {
      kernels<SoftLevelKernels>().rank(rows, y, ascending.data(), std::ssize(ascending), ranks);
      return ranks;
    });
    for (const double threshold : some) {
      const auto rank = std::ranges::upper_bound(ascending, threshold) - ascending.begin();
      cuts.push_back(counts_from(tails, static_cast<std::size_t>(rank)));
    }
    thresholds = thresholds.subspan(some.size());
  }
  return cuts;
}

std::vector<double> overlap_row(const Gauge& gauge, Pair& pair, const Counts& counts) {
  pair.begin_counts(counts);
  const OverlapScores scores = measure(Overlap{}, pair);
  std::vector<double> row;
  while (row.size() < gauge.columns().size()) {
    put_scores(scores, std::back_inserter(row));
  }
  return row;
}

} // namespace

std::vector<Measurement> measure_thresholds(const Gauge& gauge, const Mask& reference,
                                            const AnyView& levels,
                                            std::span<const double> thresholds,
                                            const std::optional<Mask>& valid) {

  if (gauge.objects().mode != Objects::Mode::binary || !needs_only_counts(gauge.metrics())) {
    throw std::invalid_argument("a histogram gives only the overlap of one binary object");
  }
  if (!std::ranges::all_of(thresholds, [](double each) { return std::isfinite(each); })) {
    throw std::invalid_argument("thresholds must be finite numbers");
  }
  const Grid grid = checked_grid(reference, levels, valid, gauge.options().spacing);
  thread_local SweepScratch kept;
  SweepScratch temporary;
  SweepScratch& scratch = grid.frame().volume() <= most_pixels_kept ? kept : temporary;
  OpenFrame frame(reference, reference, valid, grid, gauge.options(), true,
                  scratch.workspace.scratch());
  Pair& pair = frame.object(1, 1);
  scratch.object.clear(grid.frame());
  scratch.object.apply(BitOp::unite, pair.reference().scored);
  scratch.levels.open(levels, prediction_names, grid);
  // Booleans have become 0 and 255.
  std::vector own(thresholds.begin(), thresholds.end());
  for (double& threshold : own) {
    threshold *= levels.type.kind == NumberKind::boolean ? 255 : 1;
  }

  const Counts whole = pair.counts();
  const std::vector<double> absent = overlap_row(gauge, pair, {.tn = whole.tp + whole.tn});
  std::vector<Measurement> measurements;
  for (const Counts& counts : count_cuts(scratch, pair.ignored(), own)) {

    measurements.push_back({{1},
                            {presence(counts)},
                            overlap_row(gauge, pair, counts),
                            absent,
                            grid.diagonal() * grid.unit});
  }
  return measurements;
}

} // namespace maskgauge
