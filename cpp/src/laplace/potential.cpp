#include "laplace/potential.hpp"

#ifdef MASKGAUGE_X86
#include <xmmintrin.h>
#endif

namespace maskgauge::detail::laplace {
namespace {

/// While it lives, results that would be subnormal, which x86 is very slow to make, are zero.
class FlushToZero {
public:
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;
#ifdef MASKGAUGE_X86
  FlushToZero() { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }
  ~FlushToZero() { _MM_SET_FLUSH_ZERO_MODE(before_); }

private:
  unsigned before_ = _MM_GET_FLUSH_ZERO_MODE();
#else
  FlushToZero() = default;
#endif
};

} // namespace

void Potential::solve(const Network& network, Solver& solver) {
  [[maybe_unused]] const FlushToZero flush;
  network_ = &network;
  Shares* const shares = shares_.reserve(network.end());
  for (Id pixel = 0; pixel < network.end(); ++pixel) {
    static constexpr std::array<Shares, 3> contour{{{0, 2}, {2, 0}, {0, 0}}};
    Shares sum;
    for (std::size_t face = 0; face < face_count; ++face) {
      sum.add(network.conductance[face], contour[std::min(network.links[pixel][face], wall)]);
    }
    shares[pixel] = sum;
  }
  solver.solve(network, shares);

  exponents_.clear();
  if (!settle()) {
    exponents_.resize(network.end());
    recovery_.recover(network, solver, shares, exponents_.data());
  }
  shares[inner] = {0, 1};
  shares[outer] = {1, 0};
  for (std::size_t face = 0; face < face_count; ++face) {
    const double whole = network.conductance[face];
    weights_[0][face] = {2 * whole, 2 * whole, 0, whole};
    weights_[1][face] = {-2 * whole, -2 * whole, 0, -whole};
  }
}

/// Makes both shares put the pixels in the same order. False if a share underflowed: it is then 0.
bool Potential::settle() {
  double least = 1;
  for (Shares& shares : std::span(shares_.data(), network_->end()).subspan(first_pixel)) {
    double smaller = std::min(shares.smaller(), 0.5);
    least = std::min(least, smaller);
    const double larger = 1 - smaller;
    // Near a half, neighbours may use different shares, so there the sum must be exactly 1.
    smaller = smaller > 0.499 ? 1 - larger : smaller < least_trusted ? 0 : smaller;
    const std::size_t high = shares.rest < shares.u ? 1 : 0;
    shares.*smaller_share[high] = smaller;
    shares.*smaller_share[1 - high] = larger;
  }
  return least >= least_trusted;
}

double Potential::u(Id pixel) const {
  const auto [u, rest] = shares_.data()[pixel];
  return u < rest && !exponents_.empty() ? shifted(u, exponents_[pixel]) : u;
}

PerFace<double> Potential::in_scale_of(Id pixel, PerFace<double> neighbours) const {
  for (std::size_t face = 0; face < face_count; ++face) {
    const Id other = network_->links[pixel][face];
    neighbours[face] = shifted(neighbours[face], exponents_[other] - exponents_[pixel]);
  }
  return neighbours;
}

} // namespace maskgauge::detail::laplace
