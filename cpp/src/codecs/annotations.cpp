#include <maskgauge/annotations.hpp>

#include "codecs/rle.hpp"

namespace maskgauge {

RunMask DecodedFrame::crowds() const {
  RunMask region;
  for (std::size_t place = 0; place < infos_.size(); ++place) {
    if (const RunMask& mask = masks_[place]; infos_[place].crowd) {
      region.height = mask.height;
      region.width = mask.width;
      const bool first = region.runs.empty();
      region.runs.insert(region.runs.end(), mask.runs.begin(), mask.runs.end());
      if (!first) {
        region.unite_runs();
      }
    }
  }
  for (std::size_t place = 0; place < infos_.size(); ++place) {
    if (!infos_[place].crowd) {
      region.subtract(masks_[place]);
    }
  }
  return region;
}

Annotations::Annotations(std::vector<Annotation> entries, Form form, std::string file)
    : entries_(std::move(entries)), form_(form), file_(std::move(file)) {
  if (!std::ranges::is_sorted(entries_, {}, &Annotation::frame)) {
    std::stable_sort(entries_.begin(), entries_.end(),
                     [](const auto& one, const auto& other) { return one.frame < other.frame; });
  }
  for (const Annotation& each : entries_) {
    if (std::isnan(each.info.confidence)) {
      throw std::invalid_argument(describe(each) + ": its confidence is NaN or missing");
    }
  }
}

std::span<const Annotation> Annotations::of(Index frame) const {
  return {std::ranges::lower_bound(entries_, frame, {}, &Annotation::frame),
          std::ranges::upper_bound(entries_, frame, {}, &Annotation::frame)};
}

std::string Annotations::describe(const Annotation& annotation) const {
  return file_ + (form_ == Form::mots ? ", line " : ", entry ") + std::to_string(annotation.entry);
}

FrameSize Annotations::decode(Index frame, FrameSize size, double threshold,
                              DecodedFrame& out) const {
  const std::span<const Annotation> own = of(frame);
  out.masks_.resize(std::max(out.masks_.size(), own.size()));
  out.infos_.clear();
  for (const Annotation& each : own) {
    // One that is too weak is read all the same: it may be damaged, or alone give the size.
    RunMask& mask = out.masks_[out.infos_.size()];
    InstanceInfo info = each.info;
    try {
      info.area = each.box.empty() ? info.area : detail::box_area(each.box);
      mask.reset(size.height, size.width);
      form_ == Form::mots ? read_rle(each.mask, mask) : read_segmentation(each.mask, mask);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(describe(each) + ": " + error.what());
    }
    size = {mask.height, mask.width};
    if (each.info.confidence >= threshold) {
      out.infos_.push_back(info);
    }
  }
  for (RunMask& mask : std::span(out.masks_).first(out.infos_.size())) {
    mask.height = size.height; // Empty masks may have come before the size was known.
    mask.width = size.width;
  }
  return size;
}

PackedMask pack_frame(const DecodedFrame& frame, FrameSize size, const Labeling& labeling) {
  std::vector<Label> labels;
  labels.reserve(frame.infos().size() + 1);
  for (const InstanceInfo& info : frame.infos()) {
    const auto found = labeling.labels.find(labeling.by_category ? info.category : info.id);
    labels.push_back(info.crowd || found == labeling.labels.end() ? 0 : found->second);
  }
  if (labeling.crowd == 0 || std::ranges::none_of(frame.infos(), &InstanceInfo::crowd)) {
    return pack_runs(size.height, size.width, frame.masks(), labels);
  }
  std::vector<RunMask> masks(frame.masks().begin(), frame.masks().end());
  masks.push_back(frame.crowds());
  labels.push_back(labeling.crowd);
  return pack_runs(size.height, size.width, masks, labels);
}

void PairedAnnotations::decode(const Frame& frame, DecodedFrame& references,
                               DecodedFrame& predictions) const {
  const FrameSize size =
      reference.decode(frame.reference, frame.size, reference_threshold, references);
  prediction.decode(frame.prediction, size, threshold, predictions);
  for (InstanceInfo& info : predictions.infos()) {
    if (const auto found = categories.find(info.category); found != categories.end()) {
      info.category = found->second;
    }
  }
}

} // namespace maskgauge
