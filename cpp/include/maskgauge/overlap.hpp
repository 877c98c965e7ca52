// Pixel counts and their ratios. Where both masks are empty the ratios are 1; any other 0/0 is 0.
#pragma once

#include <maskgauge/column.hpp>

namespace maskgauge {

struct OverlapScores {
  std::int64_t tp = 0;
  std::int64_t fp = 0;
  std::int64_t fn = 0;
  std::int64_t tn = 0;
  double iou = 0;
  double dice = 0;
  double precision = 0;
  double recall = 0;

  static void fields(auto& self, auto&& visit) {
    visit("tp", self.tp, Better::higher, Unit::pixels);
    visit("fp", self.fp, Better::lower, Unit::pixels);
    visit("fn", self.fn, Better::lower, Unit::pixels);
    visit("tn", self.tn, Better::higher, Unit::outside_pixels);
    visit("iou", self.iou, Better::higher, Unit::none);
    visit("dice", self.dice, Better::higher, Unit::none);
    visit("precision", self.precision, Better::higher, Unit::none);
    visit("recall", self.recall, Better::higher, Unit::none);
  }
};

struct Overlap {
  using Scores = OverlapScores;
  static constexpr const char* name = "overlap";

  static void parameters(auto& /*self*/, auto&& /*visit*/) {}
  bool operator==(const Overlap&) const = default;
};

} // namespace maskgauge
