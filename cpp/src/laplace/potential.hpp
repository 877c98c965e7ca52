// The potential of a network, in a form whose differences keep their digits everywhere.
//
// Along a limb, 1 - u falls by a factor of 23 for each width; along a crack, u does. So a pixel's
// fluxes are taken from whichever of the two is smaller there, which beyond the range of a double
// has an exponent of its own.
#pragma once

#include "laplace/recovery.hpp"
#include "laplace/solver.hpp"

namespace maskgauge::detail::laplace {

class Potential {
public:
  /// `network` must outlive the use of the result.
  void solve(const Network& network, Solver& solver);

  [[nodiscard]] double u(Id pixel) const;
  /// The smaller share is in the pixel's own scale.
  [[nodiscard]] const Shares& shares(Id pixel) const { return shares_.data()[pixel]; }

  /// The flux through each face in the pixel's own scale, positive where u is higher beyond it.
  [[nodiscard]] PerFace<double> fluxes(Id pixel) const {
    const Shares* const shares = shares_.data();
    const bool high = shares[pixel].rest < shares[pixel].u;
    const double Shares::* const share = smaller_share[high ? 1 : 0];
    const PerFace<Id>& links = network_->links[pixel];
    PerFace<double> flux{shares[links[west]].*share, shares[links[east]].*share,
                         shares[links[north]].*share, shares[links[south]].*share};
    if (!exponents_.empty()) [[unlikely]] {
      flux = in_scale_of(pixel, flux);
    }
    for (std::size_t face = 0; face < face_count; ++face) {
      flux[face] = (flux[face] - shares[pixel].*share) *
                   weights_[high ? 1 : 0][face][std::min(links[face], first_pixel)];
    }
    return flux;
  }

private:
  static constexpr std::array<double Shares::*, 2> smaller_share{&Shares::u, &Shares::rest};

  [[nodiscard]] PerFace<double> in_scale_of(Id pixel, PerFace<double> neighbours) const;
  bool settle();

  const Network* network_ = nullptr;
  Buffer<Shares> shares_;
  /// The smaller share is to be multiplied by 2 to this power. Empty unless something underflowed.
  std::vector<Index> exponents_;
  /// Signed conductances: by the smaller share, by face, and by what lies beyond it.
  std::array<PerFace<std::array<double, first_pixel + 1>>, 2> weights_{};
  Recovery recovery_;
};

} // namespace maskgauge::detail::laplace
