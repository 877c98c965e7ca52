// The sizes of the two masks in the spacing's units: volumes in 3D, and areas in 2D.
#pragma once

#include <maskgauge/column.hpp>

namespace maskgauge {

struct VolumeScores {
  double reference_volume = 0;
  double prediction_volume = 0;
  double volume_difference = 0; ///< without its sign
  double volume_similarity = 0; ///< 1 - the difference over the sum; 1 for two empty masks

  static void fields(auto& self, auto&& visit) {
    visit("reference_volume", self.reference_volume, Better::higher, Unit::amount);
    visit("prediction_volume", self.prediction_volume, Better::lower, Unit::amount);
    visit("volume_difference", self.volume_difference, Better::lower, Unit::amount);
    visit("volume_similarity", self.volume_similarity, Better::higher, Unit::none);
  }
};

struct Volume {
  using Scores = VolumeScores;
  static constexpr const char* name = "volume";

  static void parameters(auto& /*self*/, auto&& /*visit*/) {}
  bool operator==(const Volume&) const = default;
};

} // namespace maskgauge
