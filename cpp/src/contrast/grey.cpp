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
constexpr Count most_tail_pixels = 2;

/// Ranges of levels and their masses. Each side weighs the same in all, and the unit is one bin.
class Masses {
public:
  explicit Masses(std::span<const GreyLevel> levels)
      : size_(std::ssize(levels)), below_(levels.size() + 1) {
    std::array<Count, 2> total{};
    for (std::size_t index = 0; index < levels.size(); ++index) {
      total = {total[0] + levels[index].counts[0], total[1] + levels[index].counts[1]};
      below_[index + 1] = total;
    }
    // An even number, so that an edge falls between two sides that do not overlap.
    const double half =
        std::max(1.0, std::round(std::sqrt(effective_size(total[0], total[1])) / 2));
    bins_ = 2 * static_cast<Index>(half);
    weights_ = {half / std::max(total[0], 1U), half / std::max(total[1], 1U)};
  }

  [[nodiscard]] std::array<Count, 2> counts(Index begin, Index end) const {
    const auto& first = below_[static_cast<std::size_t>(begin)];
    const auto& last = below_[static_cast<std::size_t>(end)];
    return {last[0] - first[0], last[1] - first[1]};
  }

  /// The first level of each bin, and then the end. A level goes where its middle falls.
  [[nodiscard]] std::vector<Index> even_starts() const {
    std::vector<Index> starts{0};
    starts.reserve(static_cast<std::size_t>(bins_) + 8);
    for (Index level = 0; level < size_;) {
      const double next = std::floor(middle(level)) + 1;
      while (level + 8 < size_ && middle(level + 8) < next) {
        level += 8;
      }
      ++level;
      while (level < size_ && middle(level) < next) {
        ++level;
      }
      starts.push_back(level);
    }
    return starts;
  }

  /// Also starts a bin wherever one side has a bin's worth of levels to itself, and the other side
  /// then takes over at once. A bin across such a step would see an overlap that is not there.
  void add_steps(std::vector<Index>& starts) const {
    const std::size_t even = starts.size();
    for (std::size_t side = 0; side < 2; ++side) {
      // A stretch that long reaches one of the even starts.
      for (std::size_t bin = 0; bin < even; ++bin) {
        Index begin = starts[bin];
        Index end = begin;
        while (begin > 0 && counts(begin - 1, end)[side] == 0) {
          --begin;
        }
        while (end < size_ && counts(begin, end + 1)[side] == 0) {
          ++end;
        }
        while (bin + 1 < even && starts[bin + 1] <= end) {
          ++bin;
        }
        if (mass(begin, end) >= 1) {
          if (takes_over(side, begin, -1)) {
            starts.push_back(begin);
          }
          if (takes_over(side, end, 1)) {
            starts.push_back(end);
          }
        }
      }
    }
    if (starts.size() > even) {
      std::ranges::sort(starts);
      starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    }
  }

  /// Where a side thins out to its last pixels, the bin after them is likely empty by chance only.
  /// Joining the two makes up for the overlap that the sample misses there.
  void join_tails(std::vector<Index>& starts) const {
    for (std::size_t bin = 1; bin + 2 < starts.size(); ++bin) {
      for (std::size_t side = 0; side < 2; ++side) {
        const Count before = counts(starts[bin - 1], starts[bin])[side];
        const Count own = counts(starts[bin], starts[bin + 1])[side];
        const Count after = counts(starts[bin + 1], starts[bin + 2])[side];
        if (own >= 1 && own <= most_tail_pixels && std::min(before, after) == 0 &&
            std::max(before, after) > own &&
            own * weights_[side] < 0.2 * mass(starts[bin], starts[bin + 1])) {
          starts.erase(starts.begin() + static_cast<Index>(before == 0 ? bin : bin + 1));
          break;
        }
      }
    }
  }

private:
  [[nodiscard]] double mass(Index begin, Index end) const {
    const auto [inside, outside] = counts(begin, end);
    return inside * weights_[0] + outside * weights_[1];
  }
  [[nodiscard]] double middle(Index level) const {
    return (mass(0, level) + mass(0, level + 1)) / 2;
  }
  /// Whether a side holds most of the next half bin, from an edge between levels.
  [[nodiscard]] bool takes_over(std::size_t side, Index edge, Index way) const {
    Index begin = edge;
    Index end = edge;
    while (mass(begin, end) < 0.5 && (way < 0 ? begin > 0 : end < size_)) {
      (way < 0 ? begin : end) += way;
    }
    return counts(begin, end)[side] * weights_[side] > 0.8 * mass(begin, end);
  }

  Index size_;
  std::vector<std::array<Count, 2>> below_;
  std::array<double, 2> weights_{};
  Index bins_ = 0;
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

void GreyLevels::add_level(double value, Count inside, Count outside) {
  GreyLevel& level = levels_.emplace_back();
  level.value = value;
  level.counts = {inside, outside};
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
  const bool whole = sides.for_each_or_whole([&](const Batch& batch) {
    const Index pairs = paired[batch.side] ? batch.count / 2 : 0;
    if (pairs > 0) {
      kernel.count_pairs(batch.pixels, pairs, batch.upcoming, pairs_.of(batch));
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
      add_level(value, counts[0][byte], counts[1][byte] - (whole ? counts[0][byte] : 0));
    }
  }
}

void GreyLevels::count_shorts(Sides& sides) {
  const ContrastKernels& kernel = kernels<ContrastKernels>();
  reserve_pairs(sides);
  // For a small image, it is quicker to bound the values than to search the whole table.
  const bool bounded = sides.workers() == 1 && sides.count(0) + sides.count(1) < 2 * pair_values;
  Index most = bounded ? 0 : pair_values - 1;
  const bool whole = sides.for_each_or_whole([&](const Batch& batch) {
    kernel.count_pairs(batch.pixels, batch.count, batch.upcoming, pairs_.of(batch));
    if (bounded) {
      most |= kernel.bits_in_use(batch.pixels, batch.count);
    }
  });
  pairs_.collect();
  Count* inside = pairs_.of(0, 0);
  Count* outside = pairs_.of(0, 1);
  const bool is_signed = sides.type().kind == NumberKind::signed_integer;
  std::int32_t* codes = used_.reserve(pair_values);
  levels_.resize(static_cast<std::size_t>(kernel.list_used(inside, outside, most + 1, codes)));
  for (GreyLevel& level : levels_) {
    const std::int32_t code = *codes++;
    const Count within = std::exchange(inside[code], 0);
    level.value = is_signed ? static_cast<std::int16_t>(code) : code;
    level.counts = {within, std::exchange(outside[code], 0) - (whole ? within : 0)};
  }
  const auto negative = std::ranges::partition_point(
      levels_, [](const GreyLevel& level) { return level.value >= 0; });
  std::rotate(levels_.begin(), negative, levels_.end());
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
    add_level((bins.start + static_cast<double>(sliver) * width) * grow,
              static_cast<Count>(slivers.inside[sliver]),
              static_cast<Count>(slivers.outside[sliver]));
  }
}

void merge_by_mass(std::span<const GreyLevel> levels, double top, Histograms& out) {
  const Masses masses(levels);
  std::vector<Index> starts = masses.even_starts();
  masses.add_steps(starts);
  masses.join_tails(starts);
  out.inside.clear();
  out.outside.clear();
  out.edges.clear();
  for (std::size_t bin = 0; bin + 1 < starts.size(); ++bin) {
    const auto [inside, outside] = masses.counts(starts[bin], starts[bin + 1]);
    out.inside.push_back(inside);
    out.outside.push_back(outside);
    out.edges.push_back(levels[static_cast<std::size_t>(starts[bin])].value);
  }
  out.edges.push_back(top);
  out.shape.assign(1, std::ssize(out.inside));
}

} // namespace maskgauge::detail
