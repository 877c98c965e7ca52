// Solves again, rescaled, for the pixels whose smaller share underflowed: past 190 widths of a
// limb.
#pragma once

#include "families/laplace/solver.hpp"

#include <cmath>

namespace maskgauge::detail::laplace {

/// Underflow on the way may have cost a smaller value its digits.
inline constexpr double least_trusted = 0x1p-850;

class Recovery {
public:
  /// Gives each pixel whose smaller share is 0 a share and an exponent. The larger share stays 1.
  void recover(const Network& network, Solver& solver, Shares* shares, Index* exponents);

private:
  [[nodiscard]] bool is_lost(Id pixel) const { return pixel >= first_pixel && size(pixel) == 0; }
  [[nodiscard]] bool is_known(Id pixel) const { return pixel >= first_pixel && size(pixel) != 0; }
  [[nodiscard]] double size(Id pixel) const { return shares_[pixel].smaller(); }

  void recover_region(Id begin, Id end, Solver& solver);
  void keep_shore();
  void widen_window(Index depth);
  [[nodiscard]] Index shore_exponent() const;
  void connect_window(Index exponent);

  const Network* network_ = nullptr;
  Shares* shares_ = nullptr;
  Index* exponents_ = nullptr;

  std::vector<Id> window_;     ///< the lost pixels that are being solved
  std::vector<Id> window_ids_; ///< each pixel's id in window_network_, or `wall`
  std::vector<Id> window_rim_; ///< the ids of those with a lost neighbour beyond the window
  Network window_network_;
  std::vector<Shares> window_shares_; ///< with u for the smaller share
};

} // namespace maskgauge::detail::laplace
