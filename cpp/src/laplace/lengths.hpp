// The lengths of the trajectories, by an upwind scheme after Yezzi and Prince (2003).
#pragma once

#include "laplace/potential.hpp"

namespace maskgauge::detail::laplace {

class Lengths {
public:
  /// Throws std::runtime_error unless the potential solves the equation at every pixel.
  void measure(const Network& network, const Potential& potential);

  /// The length of the trajectory that ends on a pixel's face to `side`, inner or outer.
  [[nodiscard]] double ending_on(Id side, Id pixel) const { return towards_[side][pixel]; }
  /// The whole length of the trajectory that passes through a pixel.
  [[nodiscard]] double through(const Network& network, const Potential& potential, Id pixel) const;

private:
  struct Slopes {
    std::uint16_t lower;  ///< how many lower neighbours are not in the order yet
    std::uint16_t higher; ///< a bit for each face to a higher neighbour
  };

  std::size_t find_sources(const Network& network, const Potential& potential);
  std::span<const Id> rising_order(const Network& network, const Potential& potential);

  /// From the other contour up to where the trajectory leaves the pixel.
  std::array<std::vector<double>, 2> towards_;
  Buffer<Slopes> slopes_;
  Buffer<Id> order_;
};

} // namespace maskgauge::detail::laplace
