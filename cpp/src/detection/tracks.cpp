#include <maskgauge/tracks.hpp>

#include "detection/category_tracks.hpp"

#include <optional>

namespace maskgauge {
using namespace detail;

namespace {

/// Gathers a category's part of each frame, and numbers its tracks and pairs as they appear.
struct CategoryBuilder {
  CategoryTracks tracks;
  std::map<Label, std::size_t> reference;
  std::map<Label, std::size_t> prediction;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> pairs;

  CategoryTracks::Frame& frame(Index place) {
    if (tracks.frames.empty() || tracks.frames.back().place != place) {
      tracks.frames.push_back({place});
    }
    return tracks.frames.back();
  }
};

/// Returns the object's place in `shown`.
std::size_t add_object(Label label, std::map<Label, std::size_t>& numbers,
                       std::vector<CategoryTracks::Track>& tracks,
                       std::vector<std::size_t>& shown) {
  const auto [found, is_new] = numbers.try_emplace(label, tracks.size());
  if (is_new) {
    tracks.push_back({label});
  }
  ++tracks[found->second].frames;
  shown.push_back(found->second);
  return shown.size() - 1;
}

Label category_of(const std::vector<Label>& categories, std::size_t place) {
  return categories.empty() ? 1 : categories.at(place);
}

void add_frame(const TrackedFrame& frame, Index place, std::map<Label, CategoryBuilder>& builders) {
  const OverlapTable& table = frame.overlaps;
  // Each object's place in its category's frame.
  std::vector<std::optional<std::size_t>> rows(table.reference.size());
  std::vector<std::optional<std::size_t>> columns(table.prediction.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (const OverlapTable::Object& object = table.reference[row];
        object.on_void == 0 || object.area > 0) {
      CategoryBuilder& own = builders[category_of(frame.reference_categories, row)];
      rows[row] =
          add_object(object.label, own.reference, own.tracks.reference, own.frame(place).rows);
    }
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    // With more than half on void it cannot have matched, so no matching is needed to drop it.
    if (const OverlapTable::Object& object = table.prediction[column];
        object.on_void <= object.area) {
      CategoryBuilder& own = builders[category_of(frame.prediction_categories, column)];
      columns[column] =
          add_object(object.label, own.prediction, own.tracks.prediction, own.frame(place).columns);
    }
  }
  for (const auto& [row, column, pixels] : table.cells) {
    const Label category = category_of(frame.reference_categories, row);
    if (!rows.at(row) || !columns.at(column) ||
        category != category_of(frame.prediction_categories, column)) {
      continue;
    }
    CategoryBuilder& own = builders[category];
    CategoryTracks::Frame& shown = own.frame(place);
    const std::pair tracks{shown.rows[*rows[row]], shown.columns[*columns[column]]};
    const auto [pair, is_new] = own.pairs.try_emplace(tracks, own.pairs.size());
    if (is_new) {
      own.tracks.pairs.push_back({tracks.first, tracks.second});
    }
    const OverlapTable::Object& found = table.prediction[column];
    const Index either = table.reference[row].area + found.area + found.on_void - pixels;
    shown.overlaps.push_back({*rows[row], *columns[column], pair->second,
                              static_cast<double>(pixels) / static_cast<double>(either)});
  }
}

/// The most frames at IoU 0.5 or more that a one-to-one pairing of whole tracks can have.
double identity_matches(const CategoryTracks& tracks) {
  std::vector<Candidate> candidates;
  candidates.reserve(tracks.pairs.size());
  for (const auto [reference, prediction] : tracks.pairs) {
    candidates.push_back({static_cast<Index>(reference), static_cast<Index>(prediction), 0});
  }
  for (const CategoryTracks::Frame& frame : tracks.frames) {
    for (const CategoryTracks::Overlap& each : frame.overlaps) {
      candidates[each.pair].weight += static_cast<double>(each.iou >= 0.5);
    }
  }
  double sum = 0;
  for (const std::size_t place :
       best_assignment(std::ssize(tracks.reference), std::ssize(tracks.prediction), candidates)) {
    sum += candidates[place].weight;
  }
  return sum;
}

/// The kit's division, which gives 0 for 0 over 0.
double kit_ratio(double part, double whole) { return part / std::max(whole, 1.0); }

} // namespace

TrackedSequence score_tracks(std::span<const TrackedFrame> frames) {
  std::map<Label, CategoryBuilder> builders;
  for (std::size_t place = 0; place < frames.size(); ++place) {
    add_frame(frames[place], static_cast<Index>(place), builders);
  }
  TrackedSequence result;
  for (auto& [category, builder] : builders) {
    CategoryTracks& tracks = builder.tracks;
    tracks.category = category;
    TrackSums& sums = result.categories[category];
    for (const CategoryTracks::Frame& frame : tracks.frames) {
      sums.references += static_cast<double>(frame.rows.size());
      sums.predictions += static_cast<double>(frame.columns.size());
    }
    sum_hota(tracks, sums);
    sum_clear(tracks, sums, result.stretches);
    sums.identity_matches = identity_matches(tracks);
  }
  return result;
}

TrackScores track_scores(const TrackSums& sums) {
  TrackScores scores;
  const double objects = sums.references + sums.predictions;
  for (const TrackSums::Level& level : sums.levels) {
    const double detection = kit_ratio(level.matches, objects - level.matches);
    const double association = kit_ratio(level.association, level.matches);
    scores.hota += std::sqrt(detection * association);
    scores.deta += detection;
    scores.assa += association;
    scores.detre += kit_ratio(level.matches, sums.references);
    scores.detpr += kit_ratio(level.matches, sums.predictions);
    scores.assre += kit_ratio(level.association_recall, level.matches);
    scores.asspr += kit_ratio(level.association_precision, level.matches);
    scores.loca += level.matches > 0 ? level.iou / level.matches : 1;
  }
  TrackScores::fields(scores, [&](const char*, double& sum, Better, Unit) {
    sum /= static_cast<double>(sums.levels.size());
  });
  scores.id_switches = sums.id_switches;
  scores.misses = sums.references - sums.matches;
  scores.false_detections = sums.predictions - sums.matches;
  scores.fragments = sums.fragments;
  scores.mostly_tracked = sums.mostly_tracked;
  scores.mostly_lost = sums.mostly_lost;
  const double charges = scores.false_detections + sums.id_switches;
  scores.motsa = kit_ratio(sums.matches - charges, sums.references);
  scores.smotsa = kit_ratio(sums.iou - charges, sums.references);
  scores.motsp = kit_ratio(sums.iou, sums.matches);
  scores.idf1 = kit_ratio(sums.identity_matches, objects / 2);
  scores.idr = kit_ratio(sums.identity_matches, sums.references);
  scores.idp = kit_ratio(sums.identity_matches, sums.predictions);
  return scores;
}

} // namespace maskgauge
