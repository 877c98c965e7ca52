#include "contrast/grey.hpp"

#include "base/kernels/dispatch.hpp"

#include <atomic>
#include <cmath>
#include <utility>

namespace maskgauge::detail {
namespace {

// Counting bytes in pairs halves the increments, but leaves a large table to add up.
constexpr Index least_paired_pixels = 100'000;
// A sliver that adds more than this to the coefficient may hide a difference, and is looked into.
constexpr double most_sliver_overlap = 0.02;
constexpr int most_refinements = 64;

} // namespace

const LevelList& GreyLevels::find(Sides& sides, const ContrastOptions& options) {
  levels_.clear();
  if (is_exact(sides.type())) {
    sides.type().bytes == 1 ? count_bytes(sides) : count_shorts(sides);
    if (const auto& range = options.range) {
      levels_.keep_within((*range)[0], (*range)[1]);
    }
    top_ = levels_.size() == 0 ? 0 : levels_.value(levels_.size() - 1);
    return levels_;
  }
  std::array<double, 2> extent = sides.extent();
  if (const auto& range = options.range) {
    extent = {std::max(extent[0], (*range)[0]), std::min(extent[1], (*range)[1])};
  }
  if (extent[0] <= extent[1]) {
    int passes_left = most_refinements;
    count_slivers(sides, extent[0], extent[1], passes_left);
  }
  top_ = levels_.size() == 0 ? 0 : extent[1];
  return levels_;
}

void GreyLevels::take(ElementType type, Count* inside, Count* outside, Index length, Index last) {
  Index end = last + 1;
  if (const Index half = length / 2; type.kind == NumberKind::signed_integer && end > half) {
    levels_.take(inside + half, outside + half, end - half, static_cast<int>(-half));
    end = half;
  }
  levels_.take(inside, outside, end, 0);
}

void GreyLevels::reserve_pairs(const Sides& sides) {
  if (pair_workers_ != sides.workers()) {
    pairs_.clear(sides.workers(), pair_values);
    pair_workers_ = sides.workers();
  }
}

void GreyLevels::count_bytes(Sides& sides) {
  const ContrastKernels& kernel = kernels<ContrastKernels>();
  const Index least = least_paired_pixels * static_cast<Index>(sides.workers());
  const std::array many{sides.count(0) >= least, sides.count(1) >= least};
  if (many[0] || many[1]) {
    reserve_pairs(sides);
  }
  tallies_.clear(sides.workers(), byte_stripes * stripe_length);
  const Pass pass = sides.quickest_pass();
  const auto count = [&](const Batch& batch) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(batch.pixels);
    const Index bulk = many[batch.side] ? batch.count / 64 * 64 : 0;
    if (bulk > 0) {
      kernel.count_pairs(batch.pixels, bulk / 2, batch.upcoming, pairs_.of(batch));
    }
    kernel.count_bytes(bytes + bulk, batch.count - bulk, tallies_.of(batch));
  };
  sides.for_each(std::ref(count), pass);
  std::array<std::array<Count, 256>, 2> counts{};
  for (std::size_t worker = 0; worker < sides.workers(); ++worker) {
    for (std::size_t side = 0; side < 2; ++side) {
      Count* stripes = tallies_.of(worker, side);
      if (many[side]) {
        kernel.fold_pairs(pairs_.of(worker, side), stripes);
      }
      for (Index stripe = 0; stripe < byte_stripes; ++stripe) {
        std::ranges::transform(counts[side], std::span(stripes + stripe * stripe_length, 256),
                               counts[side].begin(), std::plus{});
      }
    }
  }
  if (pass == Pass::frame_and_inside) {
    kernel.subtract(counts[0].data(), 256, counts[1].data());
  }
  take(sides.type(), counts[0].data(), counts[1].data(), 256, 255);
}

void GreyLevels::count_shorts(Sides& sides) {
  const ContrastKernels& kernel = kernels<ContrastKernels>();
  reserve_pairs(sides);
  std::atomic<std::uint16_t> most = 0; // A bound on the values, which saves searching beyond them.
  const auto count = [&](const Batch& batch) {
    const std::uint16_t bits =
        batch.inside.count > 0
            ? kernel.count_shorts_by_mask(batch.pixels, batch.count, batch.inside,
                                          pairs_.of(batch.worker, 0))
            : kernel.count_pairs(batch.pixels, batch.count, batch.upcoming, pairs_.of(batch));
    if ((bits & ~most) != 0) {
      most |= bits;
    }
  };
  // A CPU makes one increment a cycle at best, so here no pixel is counted twice.
  sides.for_each(std::ref(count), sides.can_read_in_place() ? Pass::frame_by_mask : Pass::sides);
  pairs_.collect();
  take(sides.type(), pairs_.of(0, 0), pairs_.of(0, 1), pair_values, most);
}

// Equal slivers serve unless a few extreme values squeeze the rest into one or two of them.
void GreyLevels::count_slivers(Sides& sides, double low, double high, int& passes_left) {
  const Index count = sides.count(0) + sides.count(1) < 20'000 ? 1024 : 4096;
  const EqualBins bins = equal_bins(low, high, count);
  Histograms slivers;
  count_equal_bins(sides, bins, false, tallies_, slivers);
  const double most_product = most_sliver_overlap * most_sliver_overlap *
                              static_cast<double>(sides.count(0) * sides.count(1));
  const auto is_heavy = [&](std::size_t sliver) {
    return static_cast<double>(slivers.inside[sliver] * slivers.outside[sliver]) > most_product;
  };

  std::vector<std::vector<std::array<double, 2>>> extents; // by worker and sliver
  const auto extent_of = [&](std::size_t sliver) {
    if (extents.empty()) {
      extents.assign(sides.workers(),
                     std::vector(slivers.inside.size() + 1, std::array{high, low}));
      sides.for_each_widened([&](const Batch& batch) {
        std::array<std::int32_t, Batch::most_pixels> codes;
        encode(batch, 1, bins, count, codes.data());
        for (std::size_t index = 0; index < static_cast<std::size_t>(batch.count); ++index) {
          auto& [least, most] = extents[batch.worker][static_cast<std::size_t>(codes[index])];
          least = std::min(least, batch.planes[index]);
          most = std::max(most, batch.planes[index]);
        }
      });
    }
    std::array extent{high, low};
    for (const auto& each : extents) {
      extent = {std::min(extent[0], each[sliver][0]), std::max(extent[1], each[sliver][1])};
    }
    return extent;
  };

  const double width = low < high ? 1 / bins.scale : 0;
  const double grow = 1 / bins.shrink;
  // Listed first, since a branch on each sliver would often be mispredicted.
  std::vector<std::uint16_t> used(slivers.inside.size());
  std::size_t in_use = 0;
  for (std::size_t sliver = 0; sliver < used.size(); ++sliver) {
    used[in_use] = static_cast<std::uint16_t>(sliver);
    in_use += (slivers.inside[sliver] | slivers.outside[sliver]) != 0 ? 1U : 0U;
  }
  for (const std::size_t sliver : std::span(used).first(in_use)) {
    if (low < high && passes_left > 0 && is_heavy(sliver)) {
      if (const auto [least, most] = extent_of(sliver); least < most) {
        count_slivers(sides, least, most, --passes_left);
        continue;
      }
    }
    levels_.add((bins.start + static_cast<double>(sliver) * width) * grow,
                static_cast<Count>(slivers.inside[sliver]),
                static_cast<Count>(slivers.outside[sliver]));
  }
}

} // namespace maskgauge::detail
