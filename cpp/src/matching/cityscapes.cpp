#include <maskgauge/cityscapes.hpp>

#include "base/ratios.hpp"

namespace maskgauge::cityscapes {
using namespace detail;

namespace {

enum Category : std::uint8_t { flat = 1, construction, object, nature, sky, human, vehicle };
constexpr std::array<std::string_view, 7> category_names{"flat", "construction", "object", "nature",
                                                         "sky",  "human",        "vehicle"};

struct Class {
  Label label;
  std::string_view name;
  Category category;
  double instance_pixels = 0; ///< the benchmark's average; zero for a class without instances
};

constexpr std::array<Class, 19> classes{{
    {7, "road", flat},
    {8, "sidewalk", flat},
    {11, "building", construction},
    {12, "wall", construction},
    {13, "fence", construction},
    {17, "pole", object},
    {19, "traffic light", object},
    {20, "traffic sign", object},
    {21, "vegetation", nature},
    {22, "terrain", nature},
    {23, "sky", sky},
    {24, "person", human, 3462.4756337644},
    {25, "rider", human, 3930.4788056518},
    {26, "car", vehicle, 12794.0202738185},
    {27, "truck", vehicle, 27855.1264367816},
    {28, "bus", vehicle, 35732.1511111111},
    {31, "train", vehicle, 67583.7075812274},
    {32, "motorcycle", vehicle, 6298.7200839748},
    {33, "bicycle", vehicle, 4672.3249222261},
}};

/// Null for a label that is not scored.
const Class* class_of(Label label) {
  const auto found = std::ranges::find(classes, label, &Class::label);
  return found != classes.end() ? &*found : nullptr;
}

bool is_scored_in(Label label, Category category) {
  return class_of(label) != nullptr && class_of(label)->category == category;
}

/// Caravans and trailers are not scored, but for iIoU they count as vehicles.
bool is_instance_in(Label label, Category category) {
  return is_scored_in(label, category) || (category == vehicle && (label == 29 || label == 30));
}

/// Scores the labels that `is_member` takes as one class.
template <class Member> double iou_of(const Confusion& pixels, Member is_member) {
  Index both = 0;
  Index either = 0;
  for (const auto& [reference, prediction, count] : pixels.cells()) {
    both += is_member(reference) && is_member(prediction) ? count : 0;
    either += is_member(reference) || is_member(prediction) ? count : 0;
  }
  return ratio(both, either);
}

template <class Member>
double iiou_of(const Confusion& pixels, std::span<const FoundInstances> instances,
               double FoundInstances::* share, Member is_member) {
  double found = 0;
  double all = 0;
  for (const FoundInstances& each : instances) {
    if (const Class* own = class_of(each.label); own != nullptr && is_member(each.label)) {
      found += each.*share * own->instance_pixels;
      all += static_cast<double>(each.instances) * own->instance_pixels;
    }
  }
  for (const auto& [reference, prediction, count] : pixels.cells()) {
    all += !is_member(reference) && is_member(prediction) ? static_cast<double>(count) : 0;
  }
  return ratio(found, all);
}

} // namespace

Confusion confusion(int threads) {
  std::vector<Label> scored;
  std::vector<Label> ignored;
  for (Label label = 0; label <= classes.back().label; ++label) {
    (class_of(label) != nullptr ? scored : ignored).push_back(label);
  }
  return Confusion(std::move(scored), std::move(ignored), threads);
}

std::vector<FoundInstances> found_instances(const Mask& instance_ids, const Mask& prediction) {
  constexpr Label ids_per_class = 1000;
  const OverlapTable table = overlap_table(instance_ids, prediction);
  std::vector<FoundInstances> found;
  found.reserve(table.reference.size());
  for (const OverlapTable::Object& instance : table.reference) {
    found.push_back({instance.label / ids_per_class, 1});
  }
  for (const auto& [row, column, pixels] : table.cells) {
    if (const Class* own = class_of(found[row].label)) {
      const Label predicted = table.prediction[column].label;
      const double share = ratio(pixels, table.reference[row].area);
      found[row].as_class += predicted == own->label ? share : 0;
      found[row].as_category += is_instance_in(predicted, own->category) ? share : 0;
    }
  }
  std::erase_if(found, [](const FoundInstances& each) { return class_of(each.label) == nullptr; });
  return found;
}

Scores scores(const Confusion& pixels, std::optional<std::span<const FoundInstances>> instances) {
  Scores all;
  for (const Class& each : classes) {
    const auto is_own = [&](Label label) { return label == each.label; };
    all.classes.push_back({each.label, each.name, iou_of(pixels, is_own),
                           instances && each.instance_pixels > 0
                               ? iiou_of(pixels, *instances, &FoundInstances::as_class, is_own)
                               : no_score});
  }
  for (const Category category : {flat, construction, object, nature, sky, human, vehicle}) {
    const auto is_scored = [&](Label label) { return is_scored_in(label, category); };
    const auto is_instance = [&](Label label) { return is_instance_in(label, category); };
    all.categories.push_back(
        {category, category_names[category - flat], iou_of(pixels, is_scored),
         instances && category >= human
             ? iiou_of(pixels, *instances, &FoundInstances::as_category, is_instance)
             : no_score});
  }
  all.miou = mean_of(all.classes, &GroupScores::iou);
  all.iiou = mean_of(all.classes, &GroupScores::iiou);
  all.category_miou = mean_of(all.categories, &GroupScores::iou);
  all.category_iiou = mean_of(all.categories, &GroupScores::iiou);
  return all;
}

} // namespace maskgauge::cityscapes
