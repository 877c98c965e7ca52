// The lesion-wise scores of the BraTS challenges of 2023. Unlike a Matcher, they give each true
// lesion all the predicted components that come near it.
#pragma once

#include <maskgauge/gauge.hpp>

namespace maskgauge::brats2023 {

/// The defaults are those for gliomas. Meningiomas have a dilation of 1, and metastases also a
/// volume of 2.
struct Rule {
  /// The reference is dilated so many times by its 18 neighbours. What then touches is one lesion.
  int dilation = 3;
  /// Lesions of at most this volume, in spacing units, are not scored.
  double ignored_volume = 50;
};

/// The HD95 of a missed or false lesion.
inline constexpr double penalty = 374;

/// The means are over the true and the false lesions. With none, they are perfect.
struct Scores {
  Index tp = 0;
  Index fp = 0;
  Index fn = 0;
  double dice = 1;
  double hd95 = 0; ///< weighted by area

  static void fields(auto& self, auto&& visit) {
    visit("tp", self.tp);
    visit("fp", self.fp);
    visit("fn", self.fn);
    visit("dice", self.dice);
    visit("hd95", self.hd95);
  }
};

/// Scores two binary volumes.
Scores score(const Mask& reference, const Mask& prediction, const Rule& rule = {},
             const Spacing& spacing = {}, int threads = 1);

} // namespace maskgauge::brats2023
