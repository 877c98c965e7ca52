#include "laplace/lengths.hpp"

namespace maskgauge::detail::laplace {
namespace {

// Relative to a pixel's own level. Rounding leaves 1e-15, and the tiles' smooth sides about 1e-8.
constexpr double most_imbalance = 1e-5;

// The order jumps from row to row, which the hardware cannot foresee.
constexpr std::size_t lookahead = 16;

void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

struct Arrival {
  double before; ///< the flux-weighted mean of the lengths upstream
  double within; ///< the way across the pixel
};

/// For trajectories that run towards `side`.
template <Id side>
inline Arrival arrive(const Network& network, Id pixel, const PerFace<double>& flux,
                      const double* lengths) {
  PerFace<double> in{};
  double weighted = 0;
  for (std::size_t face = 0; face < face_count; ++face) {
    // Twice the incoming part, with no branch.
    in[face] =
        side == outer ? std::abs(flux[face]) - flux[face] : std::abs(flux[face]) + flux[face];
    weighted += in[face] * lengths[network.links[pixel][face]];
  }
  const double total = (in[west] + in[east]) + (in[north] + in[south]);
  if (total == 0) {
    return {0, 1}; // A dead end between walls, where nothing flows.
  }
  const double along_x = std::max(in[west], in[east]);
  const double along_y = std::max(in[north], in[south]);
  const double scale = 1 / (along_x + along_y);
  const double x = along_x * scale * network.step[west];
  const double y = along_y * scale * network.step[north];
  return {weighted / total, std::sqrt(x * x + y * y)};
}

template <Id side>
void sweep(const Network& network, const Potential& potential, std::span<const Id> rising,
           std::vector<double>& lengths) {
  // Zeroed, since a neighbour that is yet to come is still read, with no weight.
  lengths.assign(network.end(), 0);
  const auto at = [&](std::size_t index) {
    return rising[side == outer ? index : rising.size() - 1 - index];
  };
  for (std::size_t index = 0; index < rising.size(); ++index) {
    const Id ahead = at(std::min(index + lookahead, rising.size() - 1));
    prefetch(&network.links[ahead]);
    prefetch(&potential.shares(ahead));
    prefetch(&lengths[ahead]);
    const Id pixel = at(index);
    const Arrival arrival = arrive<side>(network, pixel, potential.fluxes(pixel), lengths.data());
    lengths[pixel] = arrival.before + arrival.within;
  }
}

} // namespace

/// Notes which way each face's flux runs, and starts the order with the pixels that wait for none.
std::size_t Lengths::find_sources(const Network& network, const Potential& potential) {
  const double allowed = most_imbalance * (network.conductance[west] + network.conductance[north]);
  Slopes* const slopes = slopes_.reserve(network.end());
  Id* const order = order_.reserve(network.end());
  std::fill_n(slopes, first_pixel, Slopes{});
  std::size_t sources = 0;
  for (Id pixel = first_pixel, end = network.end(); pixel < end; ++pixel) {
    const PerFace<double> flux = potential.fluxes(pixel);
    const double imbalance = (flux[west] + flux[east]) + (flux[north] + flux[south]);
    if (!(std::abs(imbalance) < allowed * potential.shares(pixel).smaller())) {
      throw std::runtime_error("laplace: the solve did not converge, so there is no score. This is "
                               "a fault in maskgauge: please report it with the two masks");
    }
    unsigned lower = 0;
    unsigned higher = 0;
    for (std::size_t face = 0; face < face_count; ++face) {
      const auto is_pixel = static_cast<unsigned>(network.links[pixel][face] >= first_pixel);
      lower += is_pixel & static_cast<unsigned>(flux[face] < 0);
      higher |= (is_pixel & static_cast<unsigned>(flux[face] > 0)) << face;
    }
    slopes[pixel] = {static_cast<std::uint16_t>(lower), static_cast<std::uint16_t>(higher)};
    order[sources] = pixel;
    sources += lower == 0 ? 1 : 0;
  }
  return sources;
}

/// A pixel joins the order once all its lower neighbours have, which needs no sort.
std::span<const Id> Lengths::rising_order(const Network& network, const Potential& potential) {
  std::size_t end = find_sources(network, potential);
  Slopes* const slopes = slopes_.data();
  Id* const order = order_.data();
  for (std::size_t index = 0; index < end; ++index) {
    prefetch(&network.links[order[std::min(index + lookahead, end - 1)]]);
    const PerFace<Id> links = network.links[order[index]];
    const unsigned higher = slopes[order[index]].higher;
    for (std::size_t face = 0; face < face_count; ++face) {
      const unsigned is_higher = higher >> face & 1;
      std::uint16_t& waiting = slopes[links[face]].lower;
      waiting = static_cast<std::uint16_t>(waiting - is_higher);
      order[end] = links[face];
      end += is_higher & static_cast<unsigned>(waiting == 0);
    }
  }
  return {order, end};
}

void Lengths::measure(const Network& network, const Potential& potential) {
  const std::span<const Id> order = rising_order(network, potential);
  sweep<outer>(network, potential, order, towards_[outer]);
  sweep<inner>(network, potential, order, towards_[inner]);
}

double Lengths::through(const Network& network, const Potential& potential, Id pixel) const {
  const PerFace<double> flux = potential.fluxes(pixel);
  const Arrival rising = arrive<outer>(network, pixel, flux, towards_[outer].data());
  const Arrival falling = arrive<inner>(network, pixel, flux, towards_[inner].data());
  return rising.before + falling.before + (rising.within + falling.within) / 2;
}

} // namespace maskgauge::detail::laplace
