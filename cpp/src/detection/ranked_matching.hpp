// COCO's greedy matching of one image's or video's detections, at all thresholds and area ranges.
#pragma once

#include "masks/bitmap.hpp"

#include <maskgauge/detection_scorer.hpp>
#include <maskgauge/overlap_table.hpp>

namespace maskgauge::detail {

inline constexpr int iou_thresholds = 10;
inline constexpr int area_ranges = 4;
inline constexpr int most_detections = 100;

/// One thread at a time. Memory is kept for reuse.
class RankedMatcher {
public:
  explicit RankedMatcher(const DetectionOptions& options) : options_(options) {}

  /// Both append the references to `out`, and then the detections that count.
  void match_image(DetectionScorer::Instances references, DetectionScorer::Instances detections,
                   Index image, std::vector<RankedInstance>& out);
  void match_video(const PairedAnnotations& paired, Index video, std::vector<RankedInstance>& out);

private:
  /// A reference that a detection could match.
  struct Offer {
    std::uint32_t detection;
    std::uint32_t reference;
    double iou;
  };
  using Infos = std::span<const InstanceInfo>;

  void rank(Infos detections);
  /// Appends the instances as they are without any match, and returns them.
  std::span<RankedInstance> list(Infos references, Infos detections, Index image,
                                 std::vector<RankedInstance>& out);
  void match(Infos references, std::span<RankedInstance> listed, Outcome RankedInstance::* outcome);
  void limit_by_rims(DetectionScorer::Instances references, std::span<const RunMask> detections);
  [[nodiscard]] std::uint64_t ranges_without(const InstanceInfo& info, Index pixels) const;

  DetectionOptions options_;
  OverlapTable table_;
  std::vector<std::uint32_t> order_; ///< the detections that count, by category and rank
  std::vector<std::int32_t> place_;  ///< each detection's place in that order, or -1
  std::vector<Offer> offers_;        ///< by detection's place, and then by reference
  std::vector<Bitmap> reference_rims_;
  Bitmap rim_;
  Bitmap whole_;
  Bitmap spare_;
};

} // namespace maskgauge::detail
