#include "families/laplace/potential.hpp"

#ifdef MASKGAUGE_X86
#include <xmmintrin.h>
#endif

namespace maskgauge::detail::laplace {
namespace {

constexpr std::array<double Shares::*, 2> share_at{&Shares::u, &Shares::rest};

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

/// Writes each pixel's conductances to the two contours.
void find_sources(const Network& network, Shares* out) {
  // A table by what lies beyond the two faces on an axis.
  constexpr std::array<Shares, wall + 1> contour{{{0, 2}, {2, 0}, {0, 0}}};
  std::array<std::array<std::array<Shares, 4>, wall + 1>, 2> table{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    for (Id low = 0; low <= wall; ++low) {
      for (Id high = 0; high <= wall; ++high) {
        table[axis][low][high].add(network.conductance[2 * axis], contour[low]);
        table[axis][low][high].add(network.conductance[2 * axis], contour[high]);
      }
    }
  }
  for (const PerFace<Id>& links : std::span(network.links.data(), network.end())) {
    Shares sum = table[0][std::min(links[west], wall)][std::min(links[east], wall)];
    sum.add(1, table[1][std::min(links[north], wall)][std::min(links[south], wall)]);
    *out++ = sum;
  }
}

} // namespace

void Potential::solve(const Network& network, Solver& solver) {
  [[maybe_unused]] const FlushToZero flush;
  network_ = &network;
  Shares* const shares = shares_.reserve(network.end() + spare_pixels);
  find_sources(network, shares);
  solver.solve(network, shares);

  exponents_.clear();
  if (!settle()) {
    exponents_.resize(network.end());
    recovery_.recover(network, solver, shares, exponents_.data());
  }
  shares[inner] = {0, 1};
  shares[outer] = {1, 0};
  std::fill_n(shares + network.end(), spare_pixels, Shares{0.5, 0.5});
}

/// Makes both shares put the pixels in the same order. False if a share underflowed: it is then 0.
bool Potential::settle() {
  double least = 1;
  for (Shares& shares : std::span(shares_.data(), network_->end()).subspan(first_pixel)) {
    double smaller = std::min(shares.smaller(), 0.5);
    least = std::min(least, smaller);
    const double larger = 1 - smaller;
    // Near a half, neighbours may use different shares, so there the sum must be exactly 1.
    const std::array choices{smaller < least_trusted ? 0 : smaller, 1 - larger};
    smaller = choices[static_cast<std::size_t>(smaller > 0.499)];
    const std::size_t high = shares.rest < shares.u ? 1 : 0;
    shares.*share_at[high] = smaller;
    shares.*share_at[1 - high] = larger;
  }
  return least >= least_trusted;
}

double Potential::u(Id pixel) const {
  const auto [u, rest] = shares_[pixel];
  return u < rest && !exponents_.empty() ? shifted(u, exponents_[pixel]) : u;
}

} // namespace maskgauge::detail::laplace
