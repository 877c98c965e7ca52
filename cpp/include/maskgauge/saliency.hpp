// The scores of a saliency map: MAE, the S-measure (Fan et al., ICCV 2017), the weighted F-measure
// (Margolin et al., CVPR 2014), and the F-measure and the E-measure (Fan et al., IJCAI 2018) over
// 256 thresholds. 2D, in pixels whatever the spacing, and with every pixel scored.
#pragma once

#include <maskgauge/column.hpp>

#include <array>
#include <cstddef>

namespace maskgauge {

/// In a summary, max_f and max_e are the maxima of the mean curves.
struct SaliencyScores {
  double mae = 0;
  double s_measure = 0;
  double weighted_f = 0;
  double max_f = 0;
  double mean_f = 0;
  double adaptive_f = 0; ///< at twice the map's mean
  double max_e = 0;
  double mean_e = 0;
  double adaptive_e = 0;

  static void fields(auto& self, auto&& visit) {
    visit("mae", self.mae, Better::lower, Unit::none);
    visit("s_measure", self.s_measure, Better::higher, Unit::none);
    visit("weighted_f", self.weighted_f, Better::higher, Unit::none);
    visit("max_f", self.max_f, Better::higher, Unit::none);
    visit("mean_f", self.mean_f, Better::higher, Unit::none);
    visit("adaptive_f", self.adaptive_f, Better::higher, Unit::none);
    visit("max_e", self.max_e, Better::higher, Unit::none);
    visit("mean_e", self.mean_e, Better::higher, Unit::none);
    visit("adaptive_e", self.adaptive_e, Better::higher, Unit::none);
  }
};

struct Saliency {
  using Scores = SaliencyScores;
  static constexpr const char* name = "saliency";
  static constexpr bool soft = true;
  /// Its curves come one after another, each with a value for the thresholds 0 to 255.
  static constexpr std::array curves{"precision", "recall", "f", "e"};
  static constexpr std::size_t curve_length = 256;

  bool rescale = true; ///< whether each prediction is first stretched to span black to white

  static void parameters(auto& self, auto&& visit) { visit("rescale", self.rescale); }
  bool operator==(const Saliency&) const = default;
};

} // namespace maskgauge
