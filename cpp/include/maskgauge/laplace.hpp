// The Laplace distance: the lengths of the non-crossing trajectories between the two contours.
//
// In each 4-connected region of false positives or of false negatives, u solves Laplace's equation
// (five-point finite volumes), with 0 on faces to pixels inside both masks, 1 on faces to pixels
// outside both, and no flux elsewhere. Trajectories follow its gradient. A face of either contour
// scores 0 if both contours share it, else the length of the trajectory that ends on it, or where
// its region has none, its distance to the other contour. The frame's edge is not a contour. Masks
// are 1D or 2D; a volume throws std::invalid_argument.
//
// The solve is direct, and keeps its relative accuracy along limbs and cracks of any length. Every
// pixel's equation is then checked, and a failure throws std::runtime_error. Time and memory grow
// about linearly with the number of wrong pixels; for one huge region riddled with holes, time
// tends to its power 1.5. A region that would take over 5 GB is refused with an InputError, as
// docs/laplace.md says. The lengths follow Yezzi and Prince, "An Eulerian PDE approach for
// computing tissue thickness" (2003), and are accurate to first order.
#pragma once

#include <maskgauge/column.hpp>
#include <maskgauge/mask.hpp>

#include <array>
#include <memory>
#include <vector>

namespace maskgauge {
namespace detail::laplace {
struct Solution;
}

struct LaplaceScores {
  double laplace_mean = 0;
  double laplace_max = 0;
  std::int64_t laplace_unmatched = 0; ///< wrong pixels in regions that no trajectory crosses

  static void fields(auto& self, auto&& visit) {
    visit("laplace_mean", self.laplace_mean, Better::lower, Unit::length);
    visit("laplace_max", self.laplace_max, Better::lower, Unit::length);
    visit("laplace_unmatched", self.laplace_unmatched, Better::lower, Unit::pixels);
  }
};

struct Laplace {
  using Scores = LaplaceScores;
  static constexpr const char* name = "laplace";

  static void parameters(auto& /*self*/, auto&& /*visit*/) {}
  bool operator==(const Laplace&) const = default;
};

/// Points as (row, column), with pixel centres at whole numbers, from u = 0 to u = 1.
using Trajectory = std::vector<std::array<double, 2>>;

struct LaplaceFieldOptions {
  Spacing spacing{};
};

/// What lies behind the scores. The images are row-major.
class LaplaceField {
public:
  Dims shape;
  /// u: 0 inside both masks and 1 outside both. NaN in a region that touches neither.
  std::vector<double> potential;
  /// The length of the trajectory through each wrong pixel, in spacing units; 0 at right pixels. At
  /// an unmatched pixel, the distance to the contour that its region does not touch.
  std::vector<double> length;
  /// 1 in the regions that no trajectory crosses.
  std::vector<std::uint8_t> unmatched;

  /// Traces the trajectory of each face that has one, in every `every`-th row and column.
  [[nodiscard]] std::vector<Trajectory> trajectories(Index every = 1) const;

private:
  friend LaplaceField laplace_field(const Mask&, const Mask&, const LaplaceFieldOptions&);
  std::shared_ptr<const detail::laplace::Solution> solution_;
};

LaplaceField laplace_field(const Mask& reference, const Mask& prediction,
                           const LaplaceFieldOptions& options = {});

} // namespace maskgauge
