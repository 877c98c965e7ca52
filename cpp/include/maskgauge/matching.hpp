// Instances: matching the objects of two masks that number them independently, and scoring the
// result as Kirillov et al. do in "Panoptic segmentation" (2019).
#pragma once

#include <maskgauge/components.hpp>
#include <maskgauge/gauge.hpp>

namespace maskgauge {

struct MatchRule {
  enum class By : std::uint8_t {
    iou,  ///< as many matches as can be, and then the largest sum of IoU, as in StarDist
    dice, ///< the largest sum of Dice, as in BraTS
  };

  /// Objects can match if they share a pixel, and their IoU or Dice is at least the threshold.
  std::vector<double> thresholds{0.5};
  By by = By::iou;
  /// Whether the instances are the masks' connected components, and not their values.
  bool components = false;
  int connectivity = full_connectivity;
};

/// A match, a missed instance (whose `prediction` is 0), or a false one (whose `reference` is 0).
struct InstancePair {
  Label reference = 0;
  Label prediction = 0;
  Label category = 0;
  Index reference_pixels = 0;
  Index prediction_pixels = 0;
  double iou = 0;
  double dice = 0;

  static void fields(auto& self, auto&& visit) {
    visit("reference", self.reference);
    visit("prediction", self.prediction);
    visit("category", self.category);
    visit("reference_pixels", self.reference_pixels);
    visit("prediction_pixels", self.prediction_pixels);
    visit("iou", self.iou);
    visit("dice", self.dice);
  }
};

/// What the scores of one category are computed from. Those of several frames add up.
struct MatchTotals {
  Label category = 0;
  Index tp = 0;
  Index fp = 0;
  Index fn = 0;
  double iou = 0; ///< summed over the matches, as is `dice`
  double dice = 0;
  /// The families' scores, summed over the matches and over the other instances. No distance counts
  /// for more than its frame's diagonal.
  std::vector<double> matched{};
  std::vector<double> unmatched{};

  void merge(const MatchTotals& other);
};

/// One frame at one threshold.
struct Matching {
  /// The reference's instances by ascending label, and then the false ones.
  std::vector<InstancePair> pairs;
  /// A row of the families' scores for each pair, in the order of Matcher::columns(). An instance
  /// without a match is scored against an empty mask.
  std::vector<double> values;
  /// One for each category that has a pair, ascending.
  std::vector<MatchTotals> totals;
};

/// With no instance on either side the ratios are NaN. Any other 0/0 is 0.
struct MatchScores {
  Index tp = 0;
  Index fp = 0;
  Index fn = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;           ///< also called recognition quality
  double sq = 0;           ///< segmentation quality: the mean IoU of the matches
  double pq = 0;           ///< panoptic quality: sq times f1
  double threat_score = 0; ///< tp / (tp + fp + fn), which Cellpose calls average precision
  double dice = 0;         ///< the mean of the matches
  /// The families' means over the matches, or over the other instances if nothing matched.
  std::vector<double> values{};

  static void fields(auto& self, auto&& visit) {
    visit("tp", self.tp);
    visit("fp", self.fp);
    visit("fn", self.fn);
    visit("precision", self.precision);
    visit("recall", self.recall);
    visit("f1", self.f1);
    visit("sq", self.sq);
    visit("pq", self.pq);
    visit("threat_score", self.threat_score);
    visit("dice", self.dice);
  }
};

MatchScores match_scores(const MatchTotals& totals);
/// Adds up the counts of several categories or cases, and averages the rest over those that have
/// an instance.
MatchScores mean_scores(std::span<const MatchScores> parts);

/// An entry of a panoptic image's list of segments.
struct Segment {
  Label id = 0;
  Label category = 0;
  bool crowd = false;
};

/// Validated settings that match frames. Immutable, so threads may share one.
class Matcher {
public:
  /// Each family of `metrics`, which may be empty, is scored on every pair.
  explicit Matcher(MatchRule rule = {}, std::vector<Metric> metrics = {}, Options options = {});

  [[nodiscard]] const MatchRule& rule() const { return rule_; }
  [[nodiscard]] std::span<const Column> columns() const;

  /// One result for each threshold. Void pixels leave every count, and a prediction without a match
  /// is not false if more than half of it lies on void.
  [[nodiscard]] std::vector<Matching> match(const Mask& reference, const Mask& prediction,
                                            const std::optional<Mask>& valid = {}) const;

  /// COCO's panoptic rules, in place of rule(). The masks hold segment ids, and 0 is void. Segments
  /// of one category match above an IoU of 0.5. A crowd is never matched or missed, and excuses a
  /// prediction of its category as void does. Throws unless each list names just its mask's ids.
  [[nodiscard]] Matching match_segments(const Mask& reference,
                                        std::span<const Segment> reference_segments,
                                        const Mask& prediction,
                                        std::span<const Segment> predicted_segments) const;

private:
  MatchRule rule_;
  Options options_;
  std::optional<Gauge> gauge_;
};

} // namespace maskgauge
