#include <maskgauge/detection_scorer.hpp>

#include "base/grid.hpp"
#include "base/parallel.hpp"
#include "detection/ranked_matching.hpp"
#include "families/boundary_iou.hpp"

namespace maskgauge {
using namespace detail;

namespace {

void check_instances(DetectionScorer::Instances instances, const std::string& noun,
                     const RunMask*& first) {
  if (instances.masks.size() != instances.infos.size()) {
    throw std::invalid_argument("there are " + std::to_string(instances.masks.size()) + " " + noun +
                                " masks, but " + std::to_string(instances.infos.size()) + " infos");
  }
  for (std::size_t place = 0; place < instances.masks.size(); ++place) {
    const RunMask& mask = instances.masks[place];
    const std::string name = noun + " " + std::to_string(place);
    first = first == nullptr ? &mask : first;
    check_same_shape({mask.height, mask.width}, name, {first->height, first->width},
                     "the image's first mask");
    if (std::isnan(instances.infos[place].confidence)) {
      throw std::invalid_argument(name + ": its confidence is NaN, which has no rank");
    }
  }
}

[[noreturn]] void refuse_repeat(Index image) {
  throw std::invalid_argument("image " + std::to_string(image) +
                              " was given twice, and would count twice");
}

} // namespace

DetectionScorer::DetectionScorer(DetectionOptions options) : options_(options) {
  if (options_.boundary) {
    check_rim_width(*options_.boundary);
  }
}

DetectionScorer::DetectionScorer(DetectionOptions options, std::vector<RankedInstance> instances,
                                 std::set<Index> images)
    : DetectionScorer(options) {
  instances_ = std::move(instances);
  images_ = std::move(images);
}

void DetectionScorer::add(std::span<const RankedInstance> instances,
                          const std::set<Index>& images) {
  for (const Index image : images) {
    if (images_.contains(image)) {
      refuse_repeat(image);
    }
  }
  instances_.insert(instances_.end(), instances.begin(), instances.end());
  images_.insert(images.begin(), images.end());
}

void DetectionScorer::update(Instances references, Instances detections,
                             std::optional<Index> image) {
  const RunMask* first = nullptr;
  check_instances(references, "reference", first);
  check_instances(detections, "prediction", first);
  std::vector<RankedInstance> found;
  RankedMatcher(options_).match_image(references, detections, image.value_or(0), found);
  add(found, image ? std::set{*image} : std::set<Index>{});
}

void DetectionScorer::update_images(const PairedAnnotations& paired, std::span<const Index> images,
                                    int threads) {
  check_threads(threads);
  if (images.size() != paired.frames.size()) {
    throw std::invalid_argument("give an image's number for each frame");
  }
  std::set<Index> distinct;
  for (const Index image : images) {
    if (images_.contains(image) || !distinct.insert(image).second) {
      refuse_repeat(image);
    }
  }
  struct Worker {
    RankedMatcher matcher;
    DecodedFrame references{};
    DecodedFrame detections{};
  };
  constexpr std::size_t part_size = 8;
  std::vector<std::vector<RankedInstance>> parts((images.size() + part_size - 1) / part_size);
  std::vector<Worker> workers;
  for (int count = workers_for(threads, std::ssize(parts), 1); count > 0; --count) {
    workers.push_back({RankedMatcher(options_)});
  }
  parallel_for(std::ssize(parts), static_cast<int>(workers.size()), [&](int worker, Index index) {
    auto& [matcher, references, detections] = workers[static_cast<std::size_t>(worker)];
    const auto part = static_cast<std::size_t>(index);
    const std::size_t end = std::min((part + 1) * part_size, images.size());
    for (std::size_t place = part * part_size; place < end; ++place) {
      paired.decode(paired.frames[place], references, detections);
      matcher.match_image({references.masks(), references.infos()},
                          {detections.masks(), detections.infos()}, images[place], parts[part]);
    }
  });
  std::size_t total = instances_.size();
  for (const auto& part : parts) {
    total += part.size();
  }
  instances_.reserve(instances_.empty() ? total : 0);
  for (const auto& part : parts) {
    add(part, {});
  }
  images_.merge(distinct);
}

void DetectionScorer::update_video(const PairedAnnotations& paired, Index video) {
  if (options_.boundary) {
    throw std::invalid_argument("Boundary AP is defined for images, not for videos");
  }
  std::vector<RankedInstance> found;
  RankedMatcher(options_).match_video(paired, video, found);
  add(found, {video});
}

void DetectionScorer::merge(const DetectionScorer& other) {
  if (&other == this || other.options_ != options_) {
    throw std::invalid_argument("a scorer merges only with another that has the same options");
  }
  add(other.instances_, other.images_);
}

DetectionSummary DetectionScorer::boundary_summary() const {
  if (!options_.boundary) {
    throw std::invalid_argument("this scorer's options do not ask for boundaries");
  }
  return summarize_detections(instances_, &RankedInstance::boundary);
}

} // namespace maskgauge
