#include "contrast/grey.hpp"

#include "kernels/dispatch.hpp"

#include <cmath>
#include <utility>

namespace maskgauge::detail {
namespace {

// Counting bytes in pairs halves the increments, but leaves a large table to add up.
constexpr Index least_paired_pixels = 100'000;
// A sliver that adds more than this to the coefficient may hide a difference, and is looked into.
constexpr double most_sliver_overlap = 0.02;
constexpr int most_refinements = 64;

/// Levels with their masses, where each side weighs a half in all.
class Masses {
public:
  explicit Masses(std::span<const GreyLevel> levels) : levels_(levels) {
    std::array<Index, 2> totals{};
    for (const GreyLevel& level : levels) {
      totals = {totals[0] + level.counts[0], totals[1] + level.counts[1]};
    }
    const auto inside = static_cast<double>(totals[0]);
    const auto outside = static_cast<double>(totals[1]);
    weights_ = {0.5 / std::max(inside, 1.0), 0.5 / std::max(outside, 1.0)};
    // An even number, so that an edge falls between two sides that do not overlap.
    bins_ = 2 * std::max(1.0, std::round(std::sqrt(effective_size(inside, outside)) / 2));
  }

  /// In bins.
  [[nodiscard]] double of(const std::array<Count, 2>& counts) const {
    return (counts[0] * weights_[0] + counts[1] * weights_[1]) * bins_;
  }

  /// Whether one side alone fills a bin's worth of levels that end just before `index`, and the
  /// other takes over at once, or the reverse. A bin across such a step would see a false overlap.
  [[nodiscard]] bool steps_at(std::size_t index) const {
    const auto after = static_cast<Index>(index);
    for (std::size_t side = 0; side < 2; ++side) {
      const bool starts = levels_[index].counts[side] != 0;
      if (starts == (levels_[index - 1].counts[side] != 0)) {
        continue;
      }
      const Index way = starts ? 1 : -1;
      if (is_absent(side, starts ? after - 1 : after, -way) &&
          dominates(side, starts ? after : after - 1, way)) {
        return true;
      }
    }
    return false;
  }

private:
  [[nodiscard]] const GreyLevel* at(Index index) const {
    return index >= 0 && index < std::ssize(levels_) ? levels_.data() + index : nullptr;
  }
  [[nodiscard]] bool is_absent(std::size_t side, Index index, Index way) const {
    for (double mass = 0; mass < 1; index += way) {
      if (at(index) == nullptr || at(index)->counts[side] != 0) {
        return false;
      }
      mass += of(at(index)->counts);
    }
    return true;
  }
  [[nodiscard]] bool dominates(std::size_t side, Index index, Index way) const {
    std::array<Count, 2> counts{};
    for (; at(index) != nullptr && of(counts) < 0.5; index += way) {
      counts = {counts[0] + at(index)->counts[0], counts[1] + at(index)->counts[1]};
    }
    return counts[side] * weights_[side] * bins_ >= 0.8 * of(counts);
  }

  std::span<const GreyLevel> levels_;
  std::array<double, 2> weights_{};
  double bins_ = 2;
};

} // namespace

std::span<const GreyLevel> GreyLevels::find(Sides& sides, const ContrastOptions& options) {
  levels_.clear();
  if (is_exact(sides.type())) {
    sides.type().bytes == 1 ? count_bytes(sides) : count_shorts(sides);
    if (const auto& range = options.range) {
      std::erase_if(levels_, [&](const GreyLevel& level) {
        return level.value < (*range)[0] || level.value > (*range)[1];
      });
    }
    top_ = levels_.empty() ? 0 : levels_.back().value;
    return levels_;
  }
  std::array<double, 2> extent{};
  sides.for_each_widened([](const Batch&) {}, &extent);
  if (const auto& range = options.range) {
    extent = {std::max(extent[0], (*range)[0]), std::min(extent[1], (*range)[1])};
  }
  if (extent[0] <= extent[1]) {
    int passes_left = most_refinements;
    count_slivers(sides, extent[0], extent[1], passes_left);
  }
  top_ = levels_.empty() ? 0 : extent[1];
  return levels_;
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
  const std::array paired{sides.count(0) >= least, sides.count(1) >= least};
  if (paired[0] || paired[1]) {
    reserve_pairs(sides);
  }
  tallies_.clear(sides.workers(), byte_stripes * stripe_length);
  sides.for_each([&](const Batch& batch) {
    const Index pairs = paired[batch.side] ? batch.count / 2 : 0;
    if (pairs > 0) {
      kernel.count_pairs(batch.pixels, pairs, pairs_.of(batch));
    }
    kernel.count_bytes(reinterpret_cast<const std::uint8_t*>(batch.pixels) + 2 * pairs,
                       batch.count - 2 * pairs, tallies_.of(batch));
  });
  std::array<std::array<Count, 256>, 2> counts{};
  for (std::size_t worker = 0; worker < sides.workers(); ++worker) {
    for (std::size_t side = 0; side < 2; ++side) {
      Count* stripes = tallies_.of(worker, side);
      if (paired[side]) {
        kernel.fold_pairs(pairs_.of(worker, side), stripes);
      }
      for (Index stripe = 0; stripe < byte_stripes; ++stripe) {
        std::ranges::transform(counts[side], std::span(stripes + stripe * stripe_length, 256),
                               counts[side].begin(), std::plus{});
      }
    }
  }
  const int lowest = sides.type().kind == NumberKind::signed_integer ? -128 : 0;
  for (int value = lowest; value < lowest + 256; ++value) {
    const auto byte = static_cast<std::uint8_t>(value);
    if ((counts[0][byte] | counts[1][byte]) != 0) {
      GreyLevel& level = levels_.emplace_back();
      level.value = value;
      level.counts = {counts[0][byte], counts[1][byte]};
    }
  }
}

void GreyLevels::count_shorts(Sides& sides) {
  const ContrastKernels& kernel = kernels<ContrastKernels>();
  reserve_pairs(sides);
  sides.for_each(
      [&](const Batch& batch) { kernel.count_pairs(batch.pixels, batch.count, pairs_.of(batch)); });
  pairs_.collect();
  Count* inside = pairs_.of(0, 0);
  Count* outside = pairs_.of(0, 1);
  const bool is_signed = sides.type().kind == NumberKind::signed_integer;
  for (Index code = kernel.next_used(inside, outside, 0); code < pair_values;
       code = kernel.next_used(inside, outside, code + 1)) {
    GreyLevel& level = levels_.emplace_back();
    level.value = static_cast<double>(is_signed ? static_cast<std::int16_t>(code) : code);
    level.counts = {std::exchange(inside[code], 0), std::exchange(outside[code], 0)};
  }
  const auto negative = std::ranges::partition_point(
      levels_, [](const GreyLevel& level) { return level.value >= 0; });
  std::ranges::rotate(levels_, negative);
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

  for (std::size_t sliver = 0; sliver < slivers.inside.size(); ++sliver) {
    if ((slivers.inside[sliver] | slivers.outside[sliver]) == 0) {
      continue;
    }
    if (low < high && passes_left > 0 && is_heavy(sliver)) {
      if (const auto [least, most] = extent_of(sliver); least < most) {
        count_slivers(sides, least, most, --passes_left);
        continue;
      }
    }
    GreyLevel& level = levels_.emplace_back();
    level.value = bin_edge(bins, static_cast<Index>(sliver));
    level.counts = {static_cast<Count>(slivers.inside[sliver]),
                    static_cast<Count>(slivers.outside[sliver])};
  }
}

void merge_by_mass(std::span<const GreyLevel> levels, double top, Histograms& out) {
  const Masses masses(levels);
  out.inside.clear();
  out.outside.clear();
  out.edges.clear();
  std::array<Count, 2> below{};
  Index last_bin = -1;
  for (std::size_t index = 0; index < levels.size(); ++index) {
    const GreyLevel& level = levels[index];
    // A level goes where its middle falls.
    const auto bin = static_cast<Index>(masses.of(below) + masses.of(level.counts) / 2);
    if (bin != last_bin || masses.steps_at(index)) {
      out.inside.push_back(0);
      out.outside.push_back(0);
      out.edges.push_back(level.value);
      last_bin = bin;
    }
    out.inside.back() += level.counts[0];
    out.outside.back() += level.counts[1];
    below = {below[0] + level.counts[0], below[1] + level.counts[1]};
  }
  out.edges.push_back(top);
  out.shape.assign(1, std::ssize(out.inside));
}

} // namespace maskgauge::detail
