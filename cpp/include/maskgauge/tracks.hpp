// How well a tracker keeps its objects apart: HOTA (Luiten et al., IJCV 2021), the CLEAR figures as
// MOTS has them (Voigtlaender et al., CVPR 2019) and IDF1 (Ristani et al., ECCVW 2016), by the
// rules of TrackEval.
#pragma once

#include <maskgauge/annotations.hpp>
#include <maskgauge/column.hpp>
#include <maskgauge/overlap_table.hpp>

#include <array>

namespace maskgauge {

/// One frame of a sequence. The table's labels are the tracks, here in any order, which decides
/// ties. A prediction that lies more than half on void is dropped; any other counts whole.
struct TrackedFrame {
  OverlapTable overlaps;
  /// For each of the table's objects. If empty, all are of category 1.
  std::vector<Label> reference_categories{};
  std::vector<Label> prediction_categories{};
};

/// Crowds are void. Throws, naming the entries, if two masks of one side overlap or share a track.
std::vector<TrackedFrame> tracked_frames(const PairedAnnotations& paired, int threads = 1);

/// Pairs whole tracks one to one, for the largest sum of IoU over the video, as (reference id,
/// prediction id). Masks may overlap. Categories play no part.
std::vector<std::pair<Label, Label>> pair_tracks(const PairedAnnotations& paired);
/// The same for the tables of a video's frames, whose labels are the tracks.
std::vector<std::pair<Label, Label>> pair_tracks(std::span<const OverlapTable> frames);

/// Sums over frames and tracks. Those of several sequences add up, member by member.
struct TrackSums {
  /// At one of HOTA's thresholds: the matches, and sums over them.
  struct Level {
    double matches = 0;
    double iou = 0;
    double association = 0;
    double association_recall = 0;
    double association_precision = 0;
  };

  double references = 0;
  double predictions = 0;
  double matches = 0; ///< CLEAR's
  double iou = 0;
  double id_switches = 0;
  double fragments = 0;
  double mostly_tracked = 0;
  double mostly_lost = 0;
  double identity_matches = 0;
  std::array<Level, 19> levels{}; ///< for IoU 0.05, 0.1, ..., 0.95
};

struct TrackScores {
  double hota = 0, deta = 0, assa = 0, detre = 0, detpr = 0, assre = 0, asspr = 0, loca = 0;
  double motsa = 0, smotsa = 0, motsp = 0;
  double idf1 = 0, idr = 0, idp = 0;
  double id_switches = 0, misses = 0, false_detections = 0, fragments = 0;
  double mostly_tracked = 0, mostly_lost = 0;

  static void fields(auto& self, auto&& visit) {
    visit("hota", self.hota, Better::higher, Unit::none);
    visit("deta", self.deta, Better::higher, Unit::none);
    visit("assa", self.assa, Better::higher, Unit::none);
    visit("detre", self.detre, Better::higher, Unit::none);
    visit("detpr", self.detpr, Better::higher, Unit::none);
    visit("assre", self.assre, Better::higher, Unit::none);
    visit("asspr", self.asspr, Better::higher, Unit::none);
    visit("loca", self.loca, Better::higher, Unit::none);
    visit("motsa", self.motsa, Better::higher, Unit::none);
    visit("smotsa", self.smotsa, Better::higher, Unit::none);
    visit("motsp", self.motsp, Better::higher, Unit::none);
    visit("idf1", self.idf1, Better::higher, Unit::none);
    visit("idr", self.idr, Better::higher, Unit::none);
    visit("idp", self.idp, Better::higher, Unit::none);
    visit("id_switches", self.id_switches, Better::lower, Unit::pixels);
    visit("misses", self.misses, Better::lower, Unit::pixels);
    visit("false_detections", self.false_detections, Better::lower, Unit::pixels);
    visit("fragments", self.fragments, Better::lower, Unit::pixels);
    visit("mostly_tracked", self.mostly_tracked, Better::higher, Unit::pixels);
    visit("mostly_lost", self.mostly_lost, Better::lower, Unit::pixels);
  }
};

TrackScores track_scores(const TrackSums& sums);

/// Consecutive frames in which CLEAR's matching says the same of a track.
struct TrackStretch {
  enum class Kind : std::uint8_t { match, id_switch, miss, false_detection };

  Kind kind = Kind::match; ///< an id switch is a match that starts with one
  Label category = 0;
  Index first = 0; ///< places among the frames
  Index last = 0;
  Label reference = 0;  ///< unless it is a false detection
  Label prediction = 0; ///< unless it is a miss
  Label previous = 0;   ///< the prediction's track before an id switch
};

struct TrackedSequence {
  std::map<Label, TrackSums> categories;
  std::vector<TrackStretch> stretches; ///< by category, and then by first frame
};

/// Scores each category apart. Time and memory follow the pairs that overlap.
TrackedSequence score_tracks(std::span<const TrackedFrame> frames);

} // namespace maskgauge
