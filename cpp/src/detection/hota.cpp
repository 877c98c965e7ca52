#include "detection/category_tracks.hpp"

namespace maskgauge::detail {
namespace {

/// For each pair, how much of their time the two tracks spend on each other.
std::vector<double> alignments(const CategoryTracks& tracks) {
  std::vector<double> shared(tracks.pairs.size());
  std::vector<double> of_row;
  std::vector<double> of_column;
  for (const CategoryTracks::Frame& frame : tracks.frames) {
    of_row.assign(frame.rows.size(), 0);
    of_column.assign(frame.columns.size(), 0);
    for (const CategoryTracks::Overlap& each : frame.overlaps) {
      of_row[each.row] += each.iou;
      of_column[each.column] += each.iou;
    }
    for (const CategoryTracks::Overlap& each : frame.overlaps) {
      shared[each.pair] += each.iou / (of_column[each.column] + of_row[each.row] - each.iou);
    }
  }
  for (std::size_t pair = 0; pair < shared.size(); ++pair) {
    const auto [reference, prediction] = tracks.pairs[pair];
    shared[pair] /=
        tracks.reference[reference].frames + tracks.prediction[prediction].frames - shared[pair];
  }
  return shared;
}

} // namespace

void sum_hota(const CategoryTracks& tracks, TrackSums& sums) {
  constexpr std::size_t levels = std::tuple_size_v<decltype(sums.levels)>;
  constexpr double step = 0.05;
  const std::vector<double> alignment = alignments(tracks);
  std::vector<std::array<std::uint32_t, levels>> matches(tracks.pairs.size());
  for (const CategoryTracks::Frame& frame : tracks.frames) {
    const auto weight = [&](const auto& each) { return alignment[each.pair] * each.iou; };
    for (const std::size_t place : frame.assign(weight)) {
      const CategoryTracks::Overlap& match = frame.overlaps[place];
      for (std::size_t level = 0;
           level < levels && match.iou >= step + static_cast<double>(level) * step - iou_slack;
           ++level) {
        ++matches[match.pair][level];
        sums.levels[level].iou += match.iou;
      }
    }
  }
  for (std::size_t pair = 0; pair < matches.size(); ++pair) {
    const double references = tracks.reference[tracks.pairs[pair].reference].frames;
    const double predictions = tracks.prediction[tracks.pairs[pair].prediction].frames;
    for (std::size_t level = 0; level < levels && matches[pair][level] > 0; ++level) {
      const double count = matches[pair][level];
      TrackSums::Level& sum = sums.levels[level];
      sum.matches += count;
      sum.association += count * count / (references + predictions - count);
      sum.association_recall += count * count / references;
      sum.association_precision += count * count / predictions;
    }
  }
}

} // namespace maskgauge::detail
