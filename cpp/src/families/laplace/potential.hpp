// The potential of a network, in a form whose differences keep their digits everywhere.
//
// Along a limb, 1 - u falls by a factor of 23 for each width; along a crack, u does. So a pixel's
// fluxes are taken from whichever of the two is smaller there, which beyond the range of a double
// has an exponent of its own.
#pragma once

#include "families/laplace/recovery.hpp"
#include "families/laplace/solver.hpp"

namespace maskgauge::detail::laplace {

class Potential {
public:
  /// `network` must outlive the use of the result.
  void solve(const Network& network, Solver& solver);

  [[nodiscard]] double u(Id pixel) const;
  [[nodiscard]] const Shares* shares() const { return shares_.data(); }
  /// Null unless something underflowed.
  [[nodiscard]] const Index* exponents() const {
    return exponents_.empty() ? nullptr : exponents_.data();
  }

private:
  bool settle();

  const Network* network_ = nullptr;
  DenseBuffer<Shares> shares_;
  /// The smaller share is to be multiplied by 2 to this power. Empty unless something underflowed.
  std::vector<Index> exponents_;
  Recovery recovery_;
};

} // namespace maskgauge::detail::laplace
