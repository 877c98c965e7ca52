#include "contrast/mass_bins.hpp"

#include "contrast/tallies.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

// These were chosen on pairs of Gaussians, against their closed form.
constexpr Count most_tail_pixels = 2;
constexpr double most_narrow_pixels = 1000; // With more, even bins are fine enough.
constexpr double least_spread_ratio = 2.5;
constexpr Count least_wide_pixels = 2;
// From a narrow side's median, in interquartile ranges.
constexpr double body_reach = 2.1;
constexpr double outlier_reach = 4;

void put_in_order(std::vector<Index>& starts) {
  std::ranges::sort(starts);
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
}

/// Ranges of levels and their masses. Each side weighs the same in all, and the unit is one bin.
class Masses {
public:
  explicit Masses(const LevelList& levels) : levels_(levels), size_(levels.size()) {
    const std::array total = counts(0, size_);
    // An even number, so that an edge falls between two sides that do not overlap.
    const double half =
        std::max(1.0, std::round(std::sqrt(effective_size(total[0], total[1])) / 2));
    bins_ = 2 * static_cast<Index>(half);
    weights_ = {half / std::max(total[0], 1U), half / std::max(total[1], 1U)};
  }

  [[nodiscard]] std::array<Count, 2> counts(Index begin, Index end) const {
    return levels_.counts(begin, end);
  }

  /// The first level of each bin, and then the end. A level goes where its middle falls.
  void set_even_starts(std::vector<Index>& starts) const {
    // Every level is written and few are kept, since a branch would be mispredicted at each bin.
    starts.resize(static_cast<std::size_t>(bins_) + 2);
    Index* next = starts.data();
    const GreyLevel* entries = levels_.entries().data();
    const auto [in, out] = weights_;
    double below = 0;
    for (Index level = 0, size = size_, last_bin = -1; level < size; ++level) {
      const auto [inside, outside] = entries[level + 1].below;
      const double up_to = inside * in + outside * out;
      const auto bin = static_cast<Index>((below + up_to) / 2);
      *next = level;
      next += bin != last_bin ? 1 : 0;
      last_bin = bin;
      below = up_to;
    }
    *next = size_;
    starts.resize(static_cast<std::size_t>(next - starts.data()) + 1);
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
      put_in_order(starts);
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

  /// Where one side is much narrower, even bins are too coarse at its flanks and too sparse in the
  /// other side's pixels at its middle. This fits bins to it, if the other side lies evenly there.
  bool fit_narrow_side(std::vector<Index>& starts) const {
    const auto [inside, outside] = counts(0, size_);
    if (inside == 0 || outside == 0 || effective_size(inside, outside) > most_narrow_pixels) {
      return false;
    }
    const std::array spreads{quantile(0, 0.75) - quantile(0, 0.25),
                             quantile(1, 0.75) - quantile(1, 0.25)};
    const std::size_t narrow = spreads[0] < spreads[1] ? 0 : 1;
    if (!(spreads[1 - narrow] > least_spread_ratio * spreads[narrow])) {
      return false;
    }
    const auto wide = [&](Index begin, Index end) { return counts(begin, end)[1 - narrow]; };
    const double median = quantile(narrow, 0.5);
    const auto around = [&](double reach) {
      return levels_.within(median - reach * spreads[narrow], median + reach * spreads[narrow]);
    };
    auto [begin, end] = around(body_reach);
    auto [first, last] = around(outlier_reach);
    while (counts(first, first + 1)[narrow] == 0) {
      ++first;
    }
    while (counts(last - 1, last)[narrow] == 0) {
      --last;
    }
    if (wide(first, last) == 0) {
      begin = first;
      end = last;
    }
    const auto is_about_half = [all = Index{wide(begin, end)}](Index part) {
      return all < 5 || 9 * std::min(part, all - part) >= all;
    };
    const auto [inner_begin, inner_end] = around(body_reach / 2);
    if (!is_about_half(wide(begin, around(0)[0])) || !is_about_half(wide(inner_begin, inner_end))) {
      return false;
    }

    std::vector<Index> fitted{std::min(first, begin), begin, end, std::max(last, end)};
    Index previous = begin;
    for (const Index start : starts) {
      if (start < fitted[0] || start > fitted[3]) {
        fitted.push_back(start);
      } else if (start > begin && start < end &&
                 std::min(wide(previous, start), wide(start, end)) >= least_wide_pixels) {
        fitted.push_back(previous = start);
      }
    }
    starts = std::move(fitted);
    put_in_order(starts);
    return true;
  }

private:
  [[nodiscard]] double quantile(std::size_t side, double share) const {
    const auto entries = levels_.entries();
    const auto after = std::ranges::partition_point(entries, [&](const GreyLevel& level) {
      return level.below[side] <= share * entries.back().below[side];
    });
    return std::prev(after)->value;
  }
  [[nodiscard]] double mass(Index begin, Index end) const {
    const auto [inside, outside] = counts(begin, end);
    return inside * weights_[0] + outside * weights_[1];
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

  const LevelList& levels_;
  Index size_;
  std::array<double, 2> weights_{};
  Index bins_ = 0;
};

} // namespace

void append_by_mass(const LevelList& levels, std::vector<Index>& starts, Histograms& out) {
  const Masses masses(levels);
  masses.set_even_starts(starts);
  masses.add_steps(starts);
  if (!masses.fit_narrow_side(starts)) {
    masses.join_tails(starts);
  }
  for (std::size_t bin = 0; bin + 1 < starts.size(); ++bin) {
    const auto [inside, outside] = masses.counts(starts[bin], starts[bin + 1]);
    out.inside.push_back(inside);
    out.outside.push_back(outside);
  }
}

} // namespace maskgauge::detail
