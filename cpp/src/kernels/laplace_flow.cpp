#include "kernels/laplace_flow.hpp"
#include "kernels/simd.hpp"

namespace maskgauge::detail {
namespace {

using namespace laplace;
using Batch = xsimd::batch<double>;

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

constexpr std::size_t group = FlowTask::group;

/// A group of pixels, laid out a quantity to a row.
struct alignas(64) Rows {
  double u[group];
  double rest[group];
  double beyond[face_count][group]; ///< the neighbour's value of the share that is smaller here
  double parts[face_count][group];
  double crossing[2][group];
  double codes[group];
  std::int32_t links[face_count][group];
};

/// The last pixel stands in for those past the end.
inline void gather(const FlowTask& task, std::size_t first, Rows& block) {
  static constexpr double Shares::* share_at[2]{&Shares::u, &Shares::rest};
  const auto pixel_at = [&](std::size_t at) {
    return first + at < task.end ? first + at : task.end - 1;
  };
  for (std::size_t at = 0; at < group; ++at) {
    const auto [u, rest] = task.shares[pixel_at(at)];
    const double Shares::* const smaller = share_at[rest < u ? 1 : 0];
    block.u[at] = u;
    block.rest[at] = rest;
    for (std::size_t face = 0; face < face_count; ++face) {
      const Id other = task.links[pixel_at(at)][face];
      block.links[face][at] = static_cast<std::int32_t>(other);
      block.beyond[face][at] = task.shares[other].*smaller;
    }
  }
  for (std::size_t at = 0; at < group && task.exponents != nullptr; ++at) {
    for (std::size_t face = 0; face < face_count; ++face) {
      if (const Id other = task.links[pixel_at(at)][face]; other >= first_pixel) {
        block.beyond[face][at] =
            shifted(block.beyond[face][at], task.exponents[other] - task.exponents[pixel_at(at)]);
      }
    }
  }
}

inline void scatter(const FlowTask& task, std::size_t first, const Rows& block) {
  for (std::size_t at = 0; at < group; ++at) {
    task.flows[first + at] = {{block.parts[west][at], block.parts[east][at], block.parts[north][at],
                               block.parts[south][at]},
                              {block.crossing[inner][at], block.crossing[outer][at]}};
    task.surroundings[first + at].code =
        static_cast<std::uint16_t>(static_cast<std::int32_t>(block.codes[at]));
  }
}

inline bool find_fluxes(const FlowTask& task, Rows& block) {
  bool balanced = true;
  for (std::size_t at = 0; at < group; at += Batch::size) {
    const Batch u = Batch::load_aligned(block.u + at);
    const Batch rest = Batch::load_aligned(block.rest + at);
    const Batch own = xsimd::select(rest < u, rest, u);
    const Batch sign = xsimd::select(rest < u, Batch(-1.0), Batch(1.0));
    Batch from_above[face_count];
    Batch from_below[face_count];
    Batch imbalance(0.0);
    Batch code(0.0);
    for (std::size_t face = 0; face < face_count; ++face) {
      const Batch kind = xsimd::min(Batch::load_unaligned(block.links[face] + at), Batch(first_pixel));
      const auto is_pixel = kind == Batch(first_pixel);
      const Batch nearness = xsimd::select(kind < Batch(wall), Batch(2.0), kind - Batch(wall));
      const Batch flux =
          (Batch::load_aligned(block.beyond[face] + at) - own) * (sign * nearness * task.conductance[face]);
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
    (down.numerator * (up.denominator * inverse)).store_aligned(block.crossing[inner] + at);
    (up.numerator * (down.denominator * inverse)).store_aligned(block.crossing[outer] + at);
    for (std::size_t face = 0; face < face_count; ++face) {
      (from_above[face] - from_below[face]).store_aligned(block.parts[face] + at);
    }
    code.store_aligned(block.codes + at);
  }
  return balanced;
}

/// Three groups are under way at once, so that the copying hides behind the divisions.
bool find_flows(const FlowTask& given) {
  const FlowTask task = given; // A copy, which the stores cannot alias.
  const std::size_t groups = (task.end - first_pixel + group - 1) / group;
  Rows blocks[4];
  bool balanced = true;
  for (std::size_t index = 0; index < groups + 2; ++index) {
    if (index < groups) {
      gather(task, first_pixel + index * group, blocks[index % 4]);
    }
    if (index >= 1 && index <= groups) {
      balanced &= find_fluxes(task, blocks[(index - 1) % 4]);
    }
    if (index >= 2) {
      scatter(task, first_pixel + (index - 2) * group, blocks[(index - 2) % 4]);
    }
  }
  return balanced;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(laplace::FlowKernels, find_flows)

} // namespace maskgauge::detail
