// One category of one sequence, as HOTA, CLEAR and IDF1 all read it.
#pragma once

#include <maskgauge/assignment.hpp>
#include <maskgauge/tracks.hpp>

namespace maskgauge::detail {

/// The kit lets an IoU fall short of a threshold by so much.
inline constexpr double iou_slack = std::numeric_limits<double>::epsilon();

struct CategoryTracks {
  struct Track {
    Label label = 0;
    double frames = 0;
  };
  /// Two tracks that overlap in some frame.
  struct Pair {
    std::size_t reference = 0;
    std::size_t prediction = 0;
  };
  struct Overlap {
    std::size_t row = 0;
    std::size_t column = 0;
    std::size_t pair = 0;
    double iou = 0;
  };
  struct Frame {
    Index place = 0;
    std::vector<std::size_t> rows{}; ///< the reference's tracks that it shows
    std::vector<std::size_t> columns{};
    std::vector<Overlap> overlaps{};

    /// The places of the overlaps in the assignment with the largest sum of weight(overlap).
    template <class Weight> [[nodiscard]] std::vector<std::size_t> assign(Weight weight) const {
      std::vector<Candidate> candidates;
      candidates.reserve(overlaps.size());
      for (const Overlap& each : overlaps) {
        candidates.push_back(
            {static_cast<Index>(each.row), static_cast<Index>(each.column), weight(each)});
      }
      return best_assignment(std::ssize(rows), std::ssize(columns), candidates);
    }
  };

  Label category = 0;
  std::vector<Track> reference;
  std::vector<Track> prediction;
  std::vector<Pair> pairs;
  std::vector<Frame> frames; ///< those that show any of its tracks
};

void sum_hota(const CategoryTracks& tracks, TrackSums& sums);
void sum_clear(const CategoryTracks& tracks, TrackSums& sums, std::vector<TrackStretch>& stretches);

} // namespace maskgauge::detail
