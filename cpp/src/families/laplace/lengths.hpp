// The lengths of the trajectories, by an upwind scheme after Yezzi and Prince (2003).
#pragma once

#include "families/laplace/potential.hpp"

namespace maskgauge::detail::laplace {

class Lengths {
public:
  /// Throws std::runtime_error unless the potential solves the equation at every pixel.
  void measure(const Network& network, const Potential& potential);

  [[nodiscard]] const Flow* flows() const { return flows_.data(); }
  /// How many of a pixel's faces lie on `side`, inner or outer.
  [[nodiscard]] unsigned faces_to(Id side, Id pixel) const {
    return surroundings_[pixel].faces_to(side);
  }
  /// The length of the trajectory that ends on such a face.
  [[nodiscard]] double ending_on(Id side, Id pixel) const { return towards_[pixel][side]; }
  /// The whole length of the trajectory that passes through a pixel.
  [[nodiscard]] double through(Id pixel) const {
    const auto& crossing = flows()[pixel].crossing;
    return ending_on(inner, pixel) + ending_on(outer, pixel) - (crossing[0] + crossing[1]) / 2;
  }

private:
  std::size_t find_flows(const Network& network, const Potential& potential);
  std::size_t rise(const Network& network, std::size_t sources);
  void fall(const Network& network, std::size_t count);

  DenseBuffer<Flow> flows_;
  DenseBuffer<Surroundings> surroundings_;
  DenseBuffer<Id> sources_;
  /// The pixels, each after all its neighbours of lower u.
  DenseBuffer<Id> order_;
  /// For each side: from the other contour up to where the trajectory leaves the pixel.
  DenseBuffer<std::array<double, 2>> towards_;
};

} // namespace maskgauge::detail::laplace
