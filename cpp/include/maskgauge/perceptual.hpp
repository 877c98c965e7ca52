// The spatio-temporal score of Cavallaro, Drelie Gelasca and Ebrahimi, "Objective evaluation of
// segmentation quality using spatio-temporal context", ICIP 2002.
//
// A wrong pixel weighs more the farther it lies from the reference's other class, and a change of
// accuracy between frames is felt. Cost follows the reference's area and the error's.
//
// `quality` is this project's own: an IoU in which each wrong pixel counts by how far wrong it is,
// and an error lingers for one frame after it vanishes. It was not fitted to viewers' ratings.
#pragma once

#include <maskgauge/column.hpp>

namespace maskgauge {

enum class Normalization : std::uint8_t {
  object, ///< by the cost of missing the whole object: accuracies lie between 0 and 1
  paper,  ///< Eq. 4, 5 and 9 as printed
};

struct PerceptualScores {
  double weighted_error = 0;    ///< Eq. 8
  double accuracy = 0;          ///< Eq. 5
  double weighted_accuracy = 0; ///< Eq. 9
  double zeta = 0;              ///< Eq. 10; 0.5 is steady and perfect
  double weighted_zeta = 0;     ///< Eq. 11
  double quality = 0;           ///< 1 is steady and perfect
  double frame_quality = 0;     ///< the same without the frame before
  double flicker = 0;           ///< frame_quality less quality

  static void fields(auto& self, auto&& visit) {
    visit("weighted_error", self.weighted_error, Better::lower, Unit::amount);
    visit("accuracy", self.accuracy, Better::higher, Unit::none);
    visit("weighted_accuracy", self.weighted_accuracy, Better::higher, Unit::none);
    visit("zeta", self.zeta, Better::higher, Unit::none);
    visit("weighted_zeta", self.weighted_zeta, Better::higher, Unit::none);
    visit("frame_quality", self.frame_quality, Better::higher, Unit::none);
    visit("flicker", self.flicker, Better::lower, Unit::none);
    visit("quality", self.quality, Better::higher, Unit::none);
  }
};

struct Perceptual {
  using Scores = PerceptualScores;
  static constexpr const char* name = "perceptual";
  static constexpr bool traced = true;

  double alpha_p = 3;   ///< weight of added pixels (Eq. 6)
  double alpha_n = 2.5; ///< weight of missed pixels (Eq. 7)
  double alpha_t = 0.5; ///< weight of change over time, 0 to 1 (Eq. 10, and quality)
  Normalization normalization = Normalization::object;
  double reach = 0.1; ///< quality's unit of distance, as a share of the object's size

  static void parameters(auto& self, auto&& visit) {
    visit("alpha_p", self.alpha_p);
    visit("alpha_n", self.alpha_n);
    visit("alpha_t", self.alpha_t);
    visit("normalization", self.normalization);
    visit("reach", self.reach);
  }
  bool operator==(const Perceptual&) const = default;
};

} // namespace maskgauge
