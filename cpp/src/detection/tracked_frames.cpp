#include "base/parallel.hpp"
#include "detection/overlaps.hpp"

#include <maskgauge/tracks.hpp>

namespace maskgauge {
using namespace detail;

namespace {

void check_apart(const DecodedFrame& decoded, const Annotations& file, Index frame,
                 double threshold) {
  const std::span infos = decoded.infos();
  for (std::size_t one = 0; one < infos.size(); ++one) {
    for (std::size_t other = 0; other < one && !infos[one].crowd; ++other) {
      const bool same_track = infos[one].id == infos[other].id;
      if (infos[other].crowd ||
          (!same_track && common_pixels(decoded.masks()[one], decoded.masks()[other]) == 0)) {
        continue;
      }
      std::vector<Annotation> entries;
      std::ranges::copy_if(file.of(frame), std::back_inserter(entries),
                           [&](const auto& each) { return each.info.confidence >= threshold; });
      throw std::invalid_argument(
          file.describe(entries[one]) + (same_track ? ": it has the track of " : ": it overlaps ") +
          file.describe(entries[other]) + ", in frame " + std::to_string(frame) +
          "; MOTS gives each pixel to one track, and each track one mask a frame");
    }
  }
}

/// Takes the crowds out of one side. In JSON an empty mask stands for an absent object, and goes
/// too; the kit counts a line of text whatever its mask.
void keep_objects(std::span<const InstanceInfo> infos, std::vector<OverlapTable::Object>& objects,
                  std::vector<Label>& categories, std::vector<OverlapTable::Cell>& cells,
                  std::uint32_t OverlapTable::Cell::* side, bool keep_empty) {
  std::vector<std::uint32_t> places(objects.size());
  std::uint32_t kept = 0;
  for (std::size_t place = 0; place < places.size(); ++place) {
    places[place] = kept;
    if (!infos[place].crowd && (keep_empty || objects[place].area + objects[place].on_void > 0)) {
      objects[kept++] = objects[place];
      categories.push_back(infos[place].category);
    }
  }
  objects.resize(kept);
  for (OverlapTable::Cell& cell : cells) {
    cell.*side = places[cell.*side];
  }
}

TrackedFrame tracked_frame(const PairedAnnotations& paired, const PairedAnnotations::Frame& frame,
                           DecodedFrame& references, DecodedFrame& predictions) {
  paired.decode(frame, references, predictions);
  check_apart(references, paired.reference, frame.reference, paired.reference_threshold);
  check_apart(predictions, paired.prediction, frame.prediction, paired.threshold);
  TrackedFrame tracked;
  OverlapTable& table = tracked.overlaps;
  run_overlaps(references.masks(), references.infos(), predictions.masks(), predictions.infos(),
               table, [&](std::size_t row, std::size_t column) {
                 return !references.infos()[row].crowd && !predictions.infos()[column].crowd;
               });
  const RunMask crowds = references.crowds();
  for (std::size_t column = 0; column < table.prediction.size(); ++column) {
    table.prediction[column].on_void = common_pixels(predictions.masks()[column], crowds);
    table.prediction[column].area -= table.prediction[column].on_void;
  }
  keep_objects(references.infos(), table.reference, tracked.reference_categories, table.cells,
               &OverlapTable::Cell::row, paired.reference.form() == Annotations::Form::mots);
  keep_objects(predictions.infos(), table.prediction, tracked.prediction_categories, table.cells,
               &OverlapTable::Cell::column, paired.prediction.form() == Annotations::Form::mots);
  return tracked;
}

} // namespace

std::vector<TrackedFrame> tracked_frames(const PairedAnnotations& paired, int threads) {
  check_threads(threads);
  constexpr Index grain = 64;
  const int workers = workers_for(threads, std::ssize(paired.frames), grain);
  std::vector<std::array<DecodedFrame, 2>> scratch(static_cast<std::size_t>(workers));
  std::vector<TrackedFrame> frames(paired.frames.size());
  parallel_for(std::ssize(frames), workers, [&](int worker, Index index) {
    auto& [references, predictions] = scratch[static_cast<std::size_t>(worker)];
    const auto place = static_cast<std::size_t>(index);
    frames[place] = tracked_frame(paired, paired.frames[place], references, predictions);
  });
  return frames;
}

} // namespace maskgauge
