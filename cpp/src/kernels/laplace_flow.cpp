#include "kernels/laplace_flow.hpp"
#include "kernels/simd.hpp"

namespace maskgauge::detail {
namespace {

using namespace laplace;
using Batch = xsimd::batch<double>;

Batch where(const Batch::batch_bool_type& condition, const Batch& value) {
  return xsimd::select(condition, value, Batch(0.0));
}

/// Turns the fluxes of one direction into parts of their sum, and gives the way across the pixel.
inline Batch normalize(Batch (&flux)[face_count], const double* step) {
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
  return xsimd::select(still, one, xsimd::sqrt(x * x + y * y) / (along_x + along_y));
}

bool find_flow(FlowBlock& block, std::size_t pixels, const double* conductance, const double* step,
               double tolerance) {
  alignas(64) double ids[face_count][FlowBlock::size];
  for (std::size_t face = 0; face < face_count; ++face) {
    for (std::size_t at = 0; at < pixels; ++at) {
      ids[face][at] = static_cast<std::int32_t>(block.links[face][at]);
    }
  }

  alignas(64) double codes[FlowBlock::size];
  bool balanced = true;
  for (std::size_t at = 0; at < pixels; at += Batch::size) {
    const Batch u = Batch::load_aligned(block.u + at);
    const Batch rest = Batch::load_aligned(block.rest + at);
    const Batch own = xsimd::select(rest < u, rest, u);
    const Batch sign = xsimd::select(rest < u, Batch(-1.0), Batch(1.0));
    Batch from_above[face_count];
    Batch from_below[face_count];
    Batch imbalance(0.0);
    Batch code(0.0);
    for (std::size_t face = 0; face < face_count; ++face) {
      const Batch kind = xsimd::min(Batch::load_aligned(ids[face] + at), Batch(first_pixel));
      const auto is_pixel = kind == Batch(first_pixel);
      const Batch nearness = xsimd::select(kind < Batch(wall), Batch(2.0), kind - Batch(wall));
      const Batch flux =
          (Batch::load_aligned(block.beyond[face] + at) - own) * (sign * nearness * conductance[face]);
      imbalance += flux;
      from_above[face] = where(flux > Batch(0.0), flux);
      from_below[face] = where(flux < Batch(0.0), -flux);
      code += where(is_pixel && flux < Batch(0.0), Batch(Surroundings::one_lower)) +
              where(is_pixel && flux > Batch(0.0), Batch(Surroundings::first_higher << face)) +
              where(kind == Batch(inner), Batch(Surroundings::one_inner)) +
              where(kind == Batch(outer), Batch(Surroundings::one_outer));
    }
    balanced &= xsimd::all(xsimd::abs(imbalance) < own * tolerance);
    normalize(from_above, step).store_aligned(block.crossing[inner] + at);
    normalize(from_below, step).store_aligned(block.crossing[outer] + at);
    for (std::size_t face = 0; face < face_count; ++face) {
      (from_above[face] - from_below[face]).store_aligned(block.parts[face] + at);
    }
    code.store_aligned(codes + at);
  }
  for (std::size_t at = 0; at < pixels; ++at) {
    block.surroundings[at].code = static_cast<std::uint16_t>(static_cast<std::int32_t>(codes[at]));
  }
  return balanced;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(laplace::FlowKernels, find_flow)

} // namespace maskgauge::detail
