#include "detection/category_tracks.hpp"

#include <optional>

namespace maskgauge::detail {
namespace {

using Kind = TrackStretch::Kind;

struct History {
  std::optional<std::size_t> partner; ///< the prediction that it last matched
  Index matched_in = -1;              ///< then, the count of frames that showed both sides
  double matches = 0;
};

/// Joins what is said of a track in consecutive frames.
class StretchWriter {
public:
  StretchWriter(std::size_t tracks, std::vector<TrackStretch>& out) : open_(tracks), out_(out) {}

  void add(std::size_t track, const TrackStretch& now) {
    if (open_[track]) {
      TrackStretch& open = out_[*open_[track]];
      const bool same =
          open.kind == now.kind || (open.kind == Kind::id_switch && now.kind == Kind::match);
      if (same && now.kind != Kind::id_switch && open.last + 1 == now.first) {
        open.last = now.last;
        return;
      }
    }
    open_[track] = out_.size();
    out_.push_back(now);
  }

private:
  std::vector<std::optional<std::size_t>> open_;
  std::vector<TrackStretch>& out_;
};

} // namespace

void sum_clear(const CategoryTracks& tracks, TrackSums& sums,
               std::vector<TrackStretch>& stretches) {
  std::vector<History> histories(tracks.reference.size());
  StretchWriter of_references(tracks.reference.size(), stretches);
  StretchWriter of_predictions(tracks.prediction.size(), stretches);
  std::vector<bool> row_matched;
  std::vector<bool> column_matched;
  Index time = 0; // In the kit, a frame in which either side is empty breaks no match.
  for (const CategoryTracks::Frame& frame : tracks.frames) {
    const auto stretch = [&](Kind kind, Label reference, Label prediction) {
      return TrackStretch{kind, tracks.category, frame.place, frame.place, reference, prediction};
    };
    time += static_cast<Index>(!frame.rows.empty() && !frame.columns.empty());
    const auto weight = [&](const CategoryTracks::Overlap& each) {
      constexpr double for_keeping = 1000;
      const History& history = histories[frame.rows[each.row]];
      const bool kept =
          history.matched_in == time - 1 && history.partner == frame.columns[each.column];
      return each.iou < 0.5 - iou_slack ? 0 : (kept ? for_keeping : 0) + each.iou;
    };
    row_matched.assign(frame.rows.size(), false);
    column_matched.assign(frame.columns.size(), false);
    for (const std::size_t place : frame.assign(weight)) {
      const CategoryTracks::Overlap& match = frame.overlaps[place];
      const auto [reference, prediction] = tracks.pairs[match.pair];
      History& history = histories[reference];
      TrackStretch now = stretch(Kind::match, tracks.reference[reference].label,
                                 tracks.prediction[prediction].label);
      if (history.partner && history.partner != prediction) {
        now.kind = Kind::id_switch;
        now.previous = tracks.prediction[*history.partner].label;
        ++sums.id_switches;
      }
      of_references.add(reference, now);
      sums.fragments += static_cast<double>(history.partner && history.matched_in != time - 1);
      ++sums.matches;
      sums.iou += match.iou;
      history = {prediction, time, history.matches + 1};
      row_matched[match.row] = column_matched[match.column] = true;
    }
    for (std::size_t row = 0; row < frame.rows.size(); ++row) {
      if (const std::size_t track = frame.rows[row]; !row_matched[row]) {
        of_references.add(track, stretch(Kind::miss, tracks.reference[track].label, 0));
      }
    }
    for (std::size_t column = 0; column < frame.columns.size(); ++column) {
      if (const std::size_t track = frame.columns[column]; !column_matched[column]) {
        of_predictions.add(track,
                           stretch(Kind::false_detection, 0, tracks.prediction[track].label));
      }
    }
  }
  for (std::size_t track = 0; track < histories.size(); ++track) {
    const double share = histories[track].matches / tracks.reference[track].frames;
    sums.mostly_tracked += static_cast<double>(share > 0.8);
    sums.mostly_lost += static_cast<double>(share < 0.2);
  }
}

} // namespace maskgauge::detail
