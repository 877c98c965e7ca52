#include "families/laplace/lengths.hpp"

#include "base/kernels/dispatch.hpp"
#include "families/laplace/kernels/laplace_flow.hpp"

namespace maskgauge::detail::laplace {
namespace {

// Relative to a pixel's smaller share. Rounding leaves 1e-15, and the tiles' smooth sides 1e-8.
constexpr double most_imbalance = 1e-5;

// The order jumps from row to row, which the hardware cannot foresee beyond its cache.
constexpr std::size_t lookahead = 12;
constexpr Id cached_pixels = 8192;

// With all at once, the advancing edge of a large region would not fit in the cache.
constexpr std::size_t sources_at_once = 64;

template <class... T>
void prefetch([[maybe_unused]] Id pixel, [[maybe_unused]] const T*... arrays) {
#ifdef __GNUC__
  (__builtin_prefetch(arrays + pixel), ...);
#endif
}

/// The flux-weighted mean of the lengths upstream, and the way across the pixel.
template <Id side>
double length_towards(const Flow& flow, const PerFace<Id>& links,
                      const std::array<double, 2>* lengths) {
  PerFace<double> terms{};
  for (std::size_t face = 0; face < face_count; ++face) {
    const double part = flow.parts[face];
    // Twice the incoming part, with no branch on its sign.
    const double incoming = side == inner ? std::abs(part) + part : std::abs(part) - part;
    terms[face] = incoming * lengths[links[face]][side];
  }
  return flow.crossing[side] + ((terms[west] + terms[north]) + (terms[east] + terms[south])) / 2;
}

} // namespace

void Lengths::measure(const Network& network, const Potential& potential) {
  flows_.reserve(network.end());
  order_.reserve(network.end());
  std::fill_n(surroundings_.reserve(network.end()), first_pixel, Surroundings{});
  // Zeroed, since a neighbour that is yet to come is still read, with no weight.
  std::fill_n(towards_.reserve(network.end()), network.end(), std::array<double, 2>{});
  fall(network, rise(network, find_flows(network, potential)));
}

/// Also lists the pixels that have no lower neighbour, and gives their number.
std::size_t Lengths::find_flows(const Network& network, const Potential& potential) {
  const FlowTask task{.end = network.end(),
                      .conductance = network.conductance.data(),
                      .step = network.step.data(),
                      .links = network.links.data(),
                      .shares = potential.shares(),
                      .exponents = potential.exponents(),
                      .tolerance =
                          most_imbalance * (network.conductance[west] + network.conductance[north]),
                      .flows = flows_.data(),
                      .surroundings = surroundings_.data()};
  if (!kernels<FlowKernels>().find_flows(task)) {
    throw std::runtime_error("laplace: the solve did not converge, so there is no score. This is "
                             "a fault in maskgauge: please report it with the two masks");
  }
  Id* source = sources_.reserve(task.end);
  for (Id pixel = first_pixel; pixel < task.end; ++pixel) {
    *source = pixel;
    source += task.surroundings[pixel].has_lower() ? 0 : 1;
  }
  return static_cast<std::size_t>(source - sources_.data());
}

/// A pixel joins the order once all its lower neighbours have, which needs no sort.
std::size_t Lengths::rise(const Network& network, std::size_t sources) {
  const PerFace<Id>* const links = network.links.data();
  const Flow* const flows = flows_.data();
  Surroundings* const surroundings = surroundings_.data();
  std::array<double, 2>* const lengths = towards_.data();
  Id* const order = order_.data();
  const bool is_large = network.end() > cached_pixels;
  std::size_t end = 0;
  for (std::size_t index = 0, started = 0; index < end || started < sources; ++index) {
    if (index == end) {
      const std::size_t count = is_large ? std::min(sources_at_once, sources - started) : sources;
      std::copy_n(sources_.data() + started, count, order + end);
      started += count;
      end += count;
    }
    if (is_large && index + lookahead < end) {
      prefetch(order[index + lookahead], links, flows, lengths);
    }
    const Id pixel = order[index];
    const PerFace<Id> neighbours = links[pixel];
    lengths[pixel][outer] = length_towards<outer>(flows[pixel], neighbours, lengths);
    const Surroundings around = surroundings[pixel];
    for (std::size_t face = 0; face < face_count; ++face) {
      Surroundings& theirs = surroundings[neighbours[face]];
      theirs.forget_lower(around.is_higher(face));
      order[end] = neighbours[face];
      end += around.is_higher(face) & static_cast<unsigned>(!theirs.has_lower());
    }
  }
  return end;
}

void Lengths::fall(const Network& network, std::size_t count) {
  const PerFace<Id>* const links = network.links.data();
  const Flow* const flows = flows_.data();
  std::array<double, 2>* const lengths = towards_.data();
  const Id* const order = order_.data();
  const bool is_large = network.end() > cached_pixels;
  for (std::size_t index = count; index-- > 0;) {
    if (is_large && index >= lookahead) {
      prefetch(order[index - lookahead], links, flows, lengths);
    }
    const Id pixel = order[index];
    lengths[pixel][inner] = length_towards<inner>(flows[pixel], links[pixel], lengths);
  }
}

} // namespace maskgauge::detail::laplace
