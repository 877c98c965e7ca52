#include "detection/overlaps.hpp"

#include <maskgauge/assignment.hpp>
#include <maskgauge/tracks.hpp>

namespace maskgauge {
using namespace detail;

namespace {

/// Frames list their tracks in the same order, so the entry after the last one is tried first.
template <class Value>
Value& entry_of(std::map<Label, Value>& entries, typename std::map<Label, Value>::iterator& next,
                Label label, const Value& first) {
  if (next == entries.end() || next->first != label) {
    next = entries.try_emplace(label, first).first;
  }
  return next++->second;
}

void add_areas(std::span<const OverlapTable::Object> objects, std::map<Label, Index>& areas) {
  auto next = areas.begin();
  for (const OverlapTable::Object& object : objects) {
    entry_of(areas, next, object.label, Index{0}) += object.area;
  }
}

class TrackInfos {
public:
  void add(std::span<const InstanceInfo> infos, std::span<const OverlapTable::Object> objects) {
    auto next = tracks_.begin();
    for (std::size_t place = 0; place < infos.size(); ++place) {
      const InstanceInfo& info = infos[place];
      Track& track = entry_of(tracks_, next, info.id, Track{info});
      const double area =
          std::isnan(info.area) ? static_cast<double>(objects[place].area) : info.area;
      track.areas += area;
      track.frames += static_cast<double>(area != 0);
    }
  }

  [[nodiscard]] std::vector<InstanceInfo> by_id() const {
    std::vector<InstanceInfo> infos;
    for (const auto& [id, track] : tracks_) {
      infos.push_back(track.info);
      infos.back().area = track.areas / std::max(track.frames, 1.0);
    }
    return infos;
  }

private:
  struct Track {
    InstanceInfo info;
    double areas = 0;
    double frames = 0;
  };
  std::map<Label, Track> tracks_;
};

std::vector<std::pair<Label, Label>> best_pairs(const OverlapTable& table) {
  std::vector<Candidate> candidates;
  candidates.reserve(table.cells.size());
  for (const OverlapTable::Cell& cell : table.cells) {
    candidates.push_back({cell.row, cell.column, table.iou(cell)});
  }
  std::vector<std::pair<Label, Label>> pairs;
  for (const std::size_t place :
       best_assignment(std::ssize(table.reference), std::ssize(table.prediction), candidates)) {
    const OverlapTable::Cell& cell = table.cells[place];
    pairs.emplace_back(table.reference[cell.row].label, table.prediction[cell.column].label);
  }
  return pairs;
}

} // namespace

void SummedOverlaps::add(const OverlapTable& frame) {
  add_areas(frame.reference, reference_);
  add_areas(frame.prediction, prediction_);
  for (const auto& [row, column, pixels] : frame.cells) {
    cells_[{frame.reference[row].label, frame.prediction[column].label}] += pixels;
  }
}

OverlapTable SummedOverlaps::table() const {
  OverlapTable sum;
  for (const auto& [label, area] : reference_) {
    sum.reference.push_back({label, area, 0});
  }
  for (const auto& [label, area] : prediction_) {
    sum.prediction.push_back({label, area, 0});
  }
  const auto place = [](const std::vector<OverlapTable::Object>& objects, Label label) {
    const auto found = std::ranges::lower_bound(objects, label, {}, &OverlapTable::Object::label);
    return static_cast<std::uint32_t>(found - objects.begin());
  };
  for (const auto& [labels, pixels] : cells_) {
    sum.cells.push_back(
        {place(sum.reference, labels.first), place(sum.prediction, labels.second), pixels});
  }
  return sum;
}

VideoOverlaps detail::video_overlaps(const PairedAnnotations& paired, bool by_category) {
  SummedOverlaps sum;
  TrackInfos reference_tracks;
  TrackInfos prediction_tracks;
  DecodedFrame references;
  DecodedFrame predictions;
  OverlapTable table;
  for (const PairedAnnotations::Frame& frame : paired.frames) {
    paired.decode(frame, references, predictions);
    run_overlaps(references.masks(), references.infos(), predictions.masks(), predictions.infos(),
                 table, [&](std::size_t row, std::size_t column) {
                   return !by_category ||
                          references.infos()[row].category == predictions.infos()[column].category;
                 });
    sum.add(table);
    reference_tracks.add(references.infos(), table.reference);
    prediction_tracks.add(predictions.infos(), table.prediction);
  }
  return {sum.table(), reference_tracks.by_id(), prediction_tracks.by_id()};
}

std::vector<std::pair<Label, Label>> pair_tracks(const PairedAnnotations& paired) {
  return best_pairs(video_overlaps(paired, false).table);
}

std::vector<std::pair<Label, Label>> pair_tracks(std::span<const OverlapTable> frames) {
  SummedOverlaps sum;
  for (const OverlapTable& frame : frames) {
    sum.add(frame);
  }
  return best_pairs(sum.table());
}

} // namespace maskgauge
