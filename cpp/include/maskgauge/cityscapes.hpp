// The pixel-level benchmark of Cordts et al., "The Cityscapes dataset for semantic urban scene
// understanding" (2016). All values are its label ids, from 0 to 33, and not its train ids.
#pragma once

#include <maskgauge/confusion.hpp>

#include <string_view>

namespace maskgauge::cityscapes {

/// An empty confusion matrix of the 19 scored classes, with the other label ids ignored.
Confusion confusion(int threads = 1);

/// How much of the instances of one class was found. Those of several frames add up.
struct FoundInstances {
  Label label = 0;
  Index instances = 0;
  double as_class = 0;    ///< the sum of the shares of each that were predicted as its class
  double as_category = 0; ///< the same, as any class of its category
};

/// One entry for each instance of a scored class. `instance_ids` holds 1000 times an instance's
/// label id, plus its number.
std::vector<FoundInstances> found_instances(const Mask& instance_ids, const Mask& prediction);

/// The scores of a class or of a category. Each is NaN where there is nothing to score.
struct GroupScores {
  Label label = 0; ///< a class's label id, or a category's id
  std::string_view name;
  double iou = 0;
  double iiou = 0; ///< with each instance weighted to the average size of its class
};

struct Scores {
  std::vector<GroupScores> classes;
  std::vector<GroupScores> categories;
  double miou = 0;
  double iiou = 0;
  double category_miou = 0;
  double category_iiou = 0;

  static void fields(auto& self, auto&& visit) {
    visit("miou", self.miou);
    visit("iiou", self.iiou);
    visit("category_miou", self.category_miou);
    visit("category_iiou", self.category_iiou);
  }
};

/// `pixels` began as confusion(). Without `instances`, every iIoU is NaN.
Scores scores(const Confusion& pixels, std::optional<std::span<const FoundInstances>> instances);

} // namespace maskgauge::cityscapes
