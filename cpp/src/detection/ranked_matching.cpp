#include "detection/ranked_matching.hpp"

#include "base/ratios.hpp"
#include "codecs/run_mask.hpp"
#include "detection/overlaps.hpp"
#include "families/boundary_iou.hpp"

#include <numeric>
#include <tuple>
#include <utility>

namespace maskgauge::detail {
namespace {

constexpr std::uint64_t one_range = (std::uint64_t{1} << iou_thresholds) - 1;
constexpr std::uint64_t every_bit = (std::uint64_t{1} << iou_thresholds * area_ranges) - 1;
constexpr double least_iou = 0.5;

/// The bits of the thresholds that an IoU reaches. They are rounded as numpy.linspace does it.
std::uint64_t thresholds_within(double iou) {
  constexpr double last = 0.95;
  constexpr double step = (last - least_iou) / (iou_thresholds - 1);
  std::uint64_t bits = 0;
  for (int place = 0; place < iou_thresholds; ++place) {
    const double threshold = place + 1 < iou_thresholds ? place * step + least_iou : last;
    bits |= static_cast<std::uint64_t>(iou >= threshold) << place;
  }
  return bits * (every_bit / one_range);
}

} // namespace

std::uint64_t RankedMatcher::ranges_without(const InstanceInfo& info, Index pixels) const {
  constexpr double largest = 1e10;
  const double area = std::isnan(info.area) ? static_cast<double>(pixels) : info.area;
  const std::array<std::pair<double, double>, area_ranges> ranges{
      {{0, largest},
       {0, options_.small_area},
       {options_.small_area, options_.large_area},
       {options_.large_area, largest}}};
  std::uint64_t bits = 0;
  for (std::size_t range = 0; range < ranges.size(); ++range) {
    const bool outside = area < ranges[range].first || area > ranges[range].second;
    bits |= (outside ? one_range : 0) << range * iou_thresholds;
  }
  return bits;
}

void RankedMatcher::rank(Infos detections) {
  order_.resize(detections.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, [&](std::uint32_t one, std::uint32_t other) {
    return std::tie(detections[one].category, detections[other].confidence, one) <
           std::tie(detections[other].category, detections[one].confidence, other);
  });
  place_.assign(detections.size(), -1);
  std::size_t kept = 0;
  for (const std::uint32_t detection : order_) {
    if (kept < most_detections ||
        detections[order_[kept - most_detections]].category != detections[detection].category) {
      place_[detection] = static_cast<std::int32_t>(kept);
      order_[kept++] = detection;
    }
  }
  order_.resize(kept);
}

std::span<RankedInstance> RankedMatcher::list(Infos references, Infos detections, Index image,
                                              std::vector<RankedInstance>& out) {
  const std::size_t first = out.size();
  const auto append = [&](const InstanceInfo& info, std::uint64_t ignored, std::int32_t rank) {
    const Outcome outcome{0, ignored};
    out.push_back({image, info.category, info.id, 0, info.confidence, outcome,
                   options_.boundary ? outcome : Outcome{}, rank});
  };
  for (std::size_t place = 0; place < references.size(); ++place) {
    const InstanceInfo& info = references[place];
    append(info, info.crowd ? every_bit : ranges_without(info, table_.reference[place].area),
           RankedInstance::reference);
  }
  for (const std::uint32_t detection : order_) {
    const InstanceInfo& info = detections[detection];
    const bool follows = detection != order_.front() && out.back().category == info.category;
    append(info, ranges_without(info, table_.prediction[detection].area),
           follows ? out.back().rank + 1 : 0);
  }
  return std::span(out).subspan(first);
}

void RankedMatcher::match(Infos references, std::span<RankedInstance> listed,
                          Outcome RankedInstance::* outcome) {
  // A detection takes the best IoU that is left, and of equal ones the later reference.
  std::ranges::sort(offers_, [](const Offer& one, const Offer& other) {
    return std::tie(one.detection, other.iou, other.reference) <
           std::tie(other.detection, one.iou, one.reference);
  });
  for (auto first = offers_.begin(); first != offers_.end();) {
    const auto end = std::find_if(first, offers_.end(), [&](const Offer& each) {
      return each.detection != first->detection;
    });
    RankedInstance& detection = listed[references.size() + first->detection];
    Outcome& own = detection.*outcome;
    // All thresholds and ranges go at once, a bit each. Ignored references are the last resort.
    for (const bool ignored : {false, true}) {
      for (const Offer& offer : std::span(first, end)) {
        RankedInstance& reference = listed[offer.reference];
        Outcome& other = reference.*outcome;
        const std::uint64_t free = references[offer.reference].crowd ? every_bit : ~other.matched;
        const std::uint64_t taken = thresholds_within(offer.iou) & free & ~own.matched &
                                    (ignored ? other.ignored : ~other.ignored);
        own.matched |= taken;
        other.matched |= taken;
        own.ignored = ignored ? own.ignored | taken : own.ignored & ~taken;
        if ((taken & 1) != 0 && outcome == &RankedInstance::mask) {
          detection.partner = reference.id;
          reference.partner = detection.id;
        }
      }
    }
    first = end;
  }
}

void RankedMatcher::limit_by_rims(DetectionScorer::Instances references,
                                  std::span<const RunMask> detections) {
  const auto draw_rim = [&](const RunMask& mask, Bitmap& out) {
    paint_transposed(mask, whole_);
    find_rim(whole_, rim_width(*options_.boundary, Grid({mask.height, mask.width}, {})), out,
             spare_);
    return out.count();
  };
  reference_rims_.resize(std::max(reference_rims_.size(), references.masks.size()));
  std::vector<Index> reference_areas(references.masks.size(), -1);
  Index detection_area = 0;
  std::optional<std::uint32_t> drawn;
  for (Offer& offer : offers_) {
    if (references.infos[offer.reference].crowd) {
      continue;
    }
    Bitmap& reference_rim = reference_rims_[offer.reference];
    Index& reference_area = reference_areas[offer.reference];
    if (reference_area < 0) {
      reference_area = draw_rim(references.masks[offer.reference], reference_rim);
    }
    if (std::exchange(drawn, offer.detection) != offer.detection) {
      detection_area = draw_rim(detections[order_[offer.detection]], rim_);
    }
    const Index common = rim_.count_common(reference_rim);
    offer.iou = std::min(offer.iou, ratio(common, reference_area + detection_area - common));
  }
}

void RankedMatcher::match_image(DetectionScorer::Instances references,
                                DetectionScorer::Instances detections, Index image,
                                std::vector<RankedInstance>& out) {
  rank(detections.infos);
  const auto could_match = [&](std::size_t row, std::size_t column) {
    const InstanceInfo& reference = references.infos[row];
    const Index area = table_.reference[row].area;
    const Index found = table_.prediction[column].area;
    return reference.category == detections.infos[column].category && place_[column] >= 0 &&
           found <= 2 * area && (reference.crowd || area <= 2 * found);
  };
  run_overlaps(references.masks, references.infos, detections.masks, detections.infos, table_,
               could_match);
  offers_.clear();
  for (const OverlapTable::Cell& cell : table_.cells) {
    const double iou = references.infos[cell.row].crowd
                           ? ratio(cell.pixels, table_.prediction[cell.column].area)
                           : table_.iou(cell);
    if (iou >= least_iou) {
      offers_.push_back({static_cast<std::uint32_t>(place_[cell.column]), cell.row, iou});
    }
  }
  const std::span listed = list(references.infos, detections.infos, image, out);
  match(references.infos, listed, &RankedInstance::mask);
  if (options_.boundary) {
    limit_by_rims(references, detections.masks);
    match(references.infos, listed, &RankedInstance::boundary);
  }
}

void RankedMatcher::match_video(const PairedAnnotations& paired, Index video,
                                std::vector<RankedInstance>& out) {
  VideoOverlaps tracks = video_overlaps(paired, true);
  table_ = std::move(tracks.table);
  rank(tracks.prediction);
  offers_.clear();
  for (const OverlapTable::Cell& cell : table_.cells) {
    // Unlike COCO's, this kit divides by the union for a crowd too.
    if (const double iou = table_.iou(cell); iou >= least_iou && place_[cell.column] >= 0) {
      offers_.push_back({static_cast<std::uint32_t>(place_[cell.column]), cell.row, iou});
    }
  }
  match(tracks.reference, list(tracks.reference, tracks.prediction, video, out),
        &RankedInstance::mask);
}

} // namespace maskgauge::detail
