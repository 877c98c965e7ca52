// Average precision and recall of ranked masks, by the rules of COCO's kit (Lin et al., ECCV 2014),
// with Boundary AP (Cheng et al., CVPR 2021) and the tracks of YouTube-VIS (Yang et al., ICCV
// 2019).
#pragma once

#include <maskgauge/annotations.hpp>
#include <maskgauge/boundary_iou.hpp>

#include <array>
#include <optional>
#include <set>

namespace maskgauge {

/// The kit's twelve figures. One that no reference counts for is -1.
struct DetectionScores {
  static constexpr std::array names{"ap",  "ap50", "ap75",  "ap_small", "ap_medium", "ap_large",
                                    "ar1", "ar10", "ar100", "ar_small", "ar_medium", "ar_large"};
  std::array<double, names.size()> values{};

  [[nodiscard]] double ap() const { return values[0]; }
};

struct DetectionSummary {
  struct Category {
    Label label = 0;
    Index references = 0; ///< without crowds
    Index detections = 0;
    DetectionScores scores{};
  };
  DetectionScores overall{};
  std::vector<Category> categories{}; ///< ascending
};

/// How an instance fared. Bit 10 a + t is for the area range a (all, small, medium, large) and the
/// IoU threshold 0.5 + 0.05 t.
struct Outcome {
  std::uint64_t matched = 0;
  std::uint64_t ignored = 0;
  bool operator==(const Outcome&) const = default;
};

/// All that is kept of one reference or detection.
struct RankedInstance {
  static constexpr std::int32_t reference = -1;

  Index image = 0;
  Label category = 0;
  Label id = 0;      ///< InstanceInfo's
  Label partner = 0; ///< the id of what it matched at IoU 0.5, if bit 0 of `mask.matched` is set
  double confidence = 0;
  Outcome mask{};
  Outcome boundary{};
  std::int32_t rank = reference; ///< among its image's detections of its category
  bool operator==(const RankedInstance&) const = default;
};

/// The figures of any set of images, by `&RankedInstance::mask` or `boundary`. Of equal
/// confidences, that of the lower image comes first, and then the one that is listed first.
DetectionSummary summarize_detections(std::span<const RankedInstance> instances,
                                      Outcome RankedInstance::* outcome = &RankedInstance::mask,
                                      int threads = 1);

struct DetectionOptions {
  /// The areas at which small instances end and large ones begin. Both ends belong to a range.
  double small_area = 32 * 32;
  double large_area = 96 * 96;
  /// Matches a second time, on the lesser of IoU and Boundary IoU.
  std::optional<BoundaryIou> boundary{};

  static DetectionOptions youtube_vis() { return {128 * 128, 256 * 256, {}}; }
  bool operator==(const DetectionOptions&) const = default;
};

/// Takes an image at a time, and keeps 80 bytes for each instance. Of an image's detections of one
/// category, the 100 most confident count. Bad input throws std::invalid_argument, and adds
/// nothing.
class DetectionScorer {
public:
  struct Instances {
    std::span<const RunMask> masks{};
    std::span<const InstanceInfo> infos{};
  };

  explicit DetectionScorer(DetectionOptions options = {});
  /// Restores a scorer from another's `options`, `instances` and `images`.
  DetectionScorer(DetectionOptions options, std::vector<RankedInstance> instances,
                  std::set<Index> images);

  /// `image` orders equal confidences, and may be given only once. Without it they keep the order
  /// of the updates and merges.
  void update(Instances references, Instances detections, std::optional<Index> image = {});
  /// Takes each frame as the image with that place in `images`.
  void update_images(const PairedAnnotations& paired, std::span<const Index> images,
                     int threads = 1);
  /// Takes all the frames as one video, whose instances are the tracks. Their IoU is the sum of the
  /// intersections over that of the unions, and their area the mean of those that are not zero.
  void update_video(const PairedAnnotations& paired, Index video);
  /// Adds what a scorer with the same options has seen.
  void merge(const DetectionScorer& other);

  [[nodiscard]] const DetectionOptions& options() const { return options_; }
  [[nodiscard]] std::span<const RankedInstance> instances() const { return instances_; }
  [[nodiscard]] const std::set<Index>& images() const { return images_; }
  [[nodiscard]] DetectionSummary summary() const { return summarize_detections(instances_); }
  /// Throws unless the options ask for boundaries.
  [[nodiscard]] DetectionSummary boundary_summary() const;

private:
  void add(std::span<const RankedInstance> instances, const std::set<Index>& images);

  DetectionOptions options_;
  std::vector<RankedInstance> instances_;
  std::set<Index> images_;
};

} // namespace maskgauge
