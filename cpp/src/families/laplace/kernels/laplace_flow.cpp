#include "families/laplace/kernels/laplace_flow.hpp"
#include "base/kernels/simd.hpp"

#include <complex>
#include <cstring>

namespace maskgauge::detail {
namespace {

using namespace laplace;
using Batch = xsimd::batch<double>;
using Words = xsimd::batch<std::uint64_t>;
// Complex numbers are how xsimd parts a list of pairs into two vectors, and joins them again.
using Complex = std::complex<double>;
using Complexes = xsimd::batch<Complex>;

constexpr std::size_t block_pixels = 64;

Complexes load_pairs(const void* pairs) {
  return Complexes::load_unaligned(static_cast<const Complex*>(pairs));
}

Batch where(const Batch::batch_bool_type& condition, const Batch& value) {
  return xsimd::select(condition, value, Batch(0.0));
}

struct Fraction {
  Batch numerator;
  Batch denominator;
};

/// Turns the fluxes of one direction into parts of their sum, and gives the way across the pixel.
inline Fraction normalize(Batch (&flux)[face_count], const double* step) {
  const Batch one(1.0);
  const Batch total = (flux[west] + flux[east]) + (flux[north] + flux[south]);
  const auto still = total < Batch(0x1p-1000); // as in a dead end between walls
  const Batch scale = one / xsimd::select(still, one, total);
  for (Batch& each : flux) {
    each *= scale;
  }
  const Batch along_x = xsimd::select(still, one, xsimd::max(flux[west], flux[east]));
  const Batch along_y = xsimd::max(flux[north], flux[south]);
  const Batch x = along_x * step[west];
  const Batch y = along_y * step[north];
  return {xsimd::select(still, one, xsimd::sqrt(x * x + y * y)), along_x + along_y};
}

/// What a block of pixels has at scattered addresses.
struct alignas(64) Block {
  double vertical[2][2 * block_pixels]; ///< the shares to the north and to the south
  double flows[3][2 * block_pixels];    ///< the three pairs of each Flow
  std::int32_t codes[block_pixels];
};

/// Of two ids in each lane, the one at `shift`, with first_pixel for any pixel.
Batch kind_of(const Batch& ids, int shift) {
  const Batch unit_steps(0x1p52);
  const Words id = xsimd::bitwise_cast<std::uint64_t>(ids) >> shift & Words(0xffffffff);
  return xsimd::min((xsimd::bitwise_cast<double>(id) | unit_steps) - unit_steps,
                    Batch(first_pixel));
}

/// Brings the neighbours' shares to the scale of the pixels' own.
Batch rescaled(const Batch& beyond, const FlowTask& task, std::size_t pixel, std::size_t face) {
  alignas(64) double values[Batch::size];
  beyond.store_aligned(values);
  for (std::size_t lane = 0; lane < Batch::size; ++lane, ++pixel) {
    if (const Id other = task.links[pixel][face]; other >= first_pixel) {
      values[lane] = shifted(values[lane], task.exponents[other] - task.exponents[pixel]);
    }
  }
  return Batch::load_aligned(values);
}

template <bool has_exponents>
bool find_fluxes(const FlowTask& task, std::size_t first, std::size_t count, Block& block) {
  bool balanced = true;
  for (std::size_t at = 0; at < count; at += Batch::size) {
    const std::size_t pixel = first + at;
    const Complexes ids = load_pairs(task.links + pixel);
    const Complexes shares = load_pairs(task.shares + pixel);
    const Complexes around[face_count]{
        load_pairs(task.shares + pixel - 1), load_pairs(task.shares + pixel + 1),
        load_pairs(block.vertical[0] + 2 * at), load_pairs(block.vertical[1] + 2 * at)};
    const auto is_high = shares.imag() < shares.real();
    const Batch own = xsimd::select(is_high, shares.imag(), shares.real());
    const Batch sign = xsimd::select(is_high, Batch(-1.0), Batch(1.0));
    Batch from_above[face_count];
    Batch from_below[face_count];
    Batch imbalance(0.0);
    Batch code(0.0);
    for (std::size_t face = 0; face < face_count; ++face) {
      const Batch kind = kind_of(face < north ? ids.real() : ids.imag(), face % 2 == 0 ? 0 : 32);
      const auto is_pixel = kind == Batch(first_pixel);
      const Batch nearness = xsimd::select(kind < Batch(wall), Batch(2.0), kind - Batch(wall));
      // On a contour, u is the id of its side.
      Batch beyond =
          xsimd::select(is_high, xsimd::select(is_pixel, around[face].imag(), 1.0 - kind),
                        xsimd::select(is_pixel, around[face].real(), kind));
      if constexpr (has_exponents) {
        beyond = rescaled(beyond, task, pixel, face);
      }
      const Batch flux = (beyond - own) * (sign * nearness * task.conductance[face]);
      imbalance += flux;
      from_above[face] = where(flux > Batch(0.0), flux);
      from_below[face] = where(flux < Batch(0.0), -flux);
      code += where(is_pixel && flux < Batch(0.0), Batch(Surroundings::one_lower)) +
              where(is_pixel && flux > Batch(0.0), Batch(Surroundings::first_higher << face)) +
              where(kind == Batch(inner), Batch(Surroundings::one_inner)) +
              where(kind == Batch(outer), Batch(Surroundings::one_outer));
    }
    balanced &= xsimd::all(xsimd::abs(imbalance) < own * task.tolerance);
    const Fraction down = normalize(from_above, task.step);
    const Fraction up = normalize(from_below, task.step);
    const Batch inverse = Batch(1.0) / (down.denominator * up.denominator); // One division for two.
    const auto part = [&](Face face) { return from_above[face] - from_below[face]; };
    const Complexes flows[3]{
        {part(west), part(east)},
        {part(north), part(south)},
        {down.numerator * (up.denominator * inverse), up.numerator * (down.denominator * inverse)}};
    for (std::size_t pair = 0; pair < 3; ++pair) {
      flows[pair].store_aligned(reinterpret_cast<Complex*>(block.flows[pair]) + at);
    }
    code.store_unaligned(block.codes + at);
  }
  return balanced;
}

bool find_flows(const FlowTask& given) {
  const FlowTask task = given; // A copy, which the stores cannot alias.
  Block block;
  bool balanced = true;
  for (std::size_t first = first_pixel; first < task.end; first += block_pixels) {
    const std::size_t count = task.end - first < block_pixels ? task.end - first : block_pixels;
    for (std::size_t at = 0; at < ((count + Batch::size - 1) & -Batch::size); ++at) {
      for (std::size_t face = north; face <= south; ++face) {
        std::memcpy(block.vertical[face - north] + 2 * at,
                    task.shares + task.links[first + at][face], sizeof(Shares));
      }
    }
    balanced &= task.exponents == nullptr ? find_fluxes<false>(task, first, count, block)
                                          : find_fluxes<true>(task, first, count, block);
    for (std::size_t at = 0; at < count; ++at) {
      Flow& flow = task.flows[first + at];
      std::memcpy(&flow.parts[west], block.flows[0] + 2 * at, sizeof(Complex));
      std::memcpy(&flow.parts[north], block.flows[1] + 2 * at, sizeof(Complex));
      std::memcpy(&flow.crossing, block.flows[2] + 2 * at, sizeof(Complex));
    }
    for (std::size_t at = 0; at < count; ++at) {
      task.surroundings[first + at].code = static_cast<std::uint16_t>(block.codes[at]);
    }
  }
  return balanced;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(laplace::FlowKernels, find_flows)

} // namespace maskgauge::detail
