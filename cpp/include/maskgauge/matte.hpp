// The errors of an alpha matte (Rhemann et al., CVPR 2009; Erofeev et al., BMVC 2015), in the units
// that papers print. 2D, in pixels whatever the spacing. They are summed over the scored pixels,
// which a trimap limits to its unknown band; gradients and components use the whole frame.
#pragma once

#include <maskgauge/column.hpp>

namespace maskgauge {

struct MatteDifferenceScores {
  double sad = 0;   ///< the sum of the absolute differences, over 1000
  double mad = 0;   ///< their mean, times 1000
  double mse = 0;   ///< the mean squared difference, times 1000
  double dtssd = 0; ///< the root mean square of the difference's change since the last frame, × 100

  static void fields(auto& self, auto&& visit) {
    visit("sad", self.sad, Better::lower, Unit::none);
    visit("mad", self.mad, Better::lower, Unit::none);
    visit("mse", self.mse, Better::lower, Unit::none);
    visit("dtssd", self.dtssd, Better::lower, Unit::none);
  }
};

struct MatteScores : MatteDifferenceScores {
  double grad = 0; ///< the summed squared difference of the gradients' magnitudes, over 1000
  double conn = 0; ///< the summed difference in connectivity, over 1000

  static void fields(auto& self, auto&& visit) {
    MatteDifferenceScores::fields(self, visit);
    visit("grad", self.grad, Better::lower, Unit::none);
    visit("conn", self.conn, Better::lower, Unit::none);
  }
};

struct Matte {
  using Scores = MatteScores;
  static constexpr const char* name = "matte";
  static constexpr bool soft = true;
  static constexpr bool traced = true;

  static void parameters(auto& /*self*/, auto&& /*visit*/) {}
  bool operator==(const Matte&) const = default;
};

/// The errors that compare single pixels, which take little longer than reading the mattes.
struct MatteDifference {
  using Scores = MatteDifferenceScores;
  static constexpr const char* name = "matte_difference";
  static constexpr bool soft = true;
  static constexpr bool traced = true;

  static void parameters(auto& /*self*/, auto&& /*visit*/) {}
  bool operator==(const MatteDifference&) const = default;
};

} // namespace maskgauge
