#include "base/parallel.hpp"
#include "base/ratios.hpp"
#include "detection/ranked_matching.hpp"

#include <maskgauge/detection_scorer.hpp>

#include <bit>
#include <tuple>

namespace maskgauge {
using namespace detail;

namespace {

constexpr std::size_t bit_count = std::size_t{iou_thresholds} * area_ranges;
constexpr int recall_steps = 100;
constexpr double no_figure = -1;

struct Ranked {
  double confidence;
  Index image;
  const RankedInstance* instance;
};

struct CategoryInstances {
  std::array<Index, area_ranges> references{};
  std::vector<Ranked> detections;
};

/// The mean, over 101 recalls, of the best precision at that recall or more. `counted[k]` is the
/// number of detections that count, up to and with the k-th hit.
double average_precision(std::span<const std::uint32_t> counted, Index references) {
  const auto recall = [&](std::size_t hits) {
    return static_cast<double>(hits) / static_cast<double>(references);
  };
  double best = 0;
  double sum = 0;
  std::size_t hits = counted.size();
  for (int step = recall_steps; step >= 0; --step) {
    const double least_recall = step * (1.0 / recall_steps); // As numpy.linspace rounds it.
    for (; hits > 0 && recall(hits) >= least_recall; --hits) {
      const double seen = counted[hits - 1] + std::numeric_limits<double>::epsilon();
      best = std::max(best, static_cast<double>(hits) / seen);
    }
    sum += best;
  }
  return sum / (recall_steps + 1);
}

DetectionScores score_category(CategoryInstances& category, Outcome RankedInstance::* outcome) {
  std::ranges::sort(category.detections, [](const Ranked& one, const Ranked& other) {
    return std::tie(other.confidence, one.image, one.instance) <
           std::tie(one.confidence, other.image, other.instance);
  });
  // Most detections match nothing, and then count alike at all thresholds of a range.
  std::array<std::uint32_t, area_ranges> unmatched{};
  std::array<std::uint32_t, bit_count> others{};
  std::array<std::vector<std::uint32_t>, bit_count> counted;
  double hits_of_first = 0;
  double hits_of_ten = 0;
  for (const Ranked& detection : category.detections) {
    const auto [matched, ignored] = detection.instance->*outcome;
    if (matched == 0) {
      for (std::size_t range = 0; range < area_ranges; ++range) {
        unmatched[range] += ~ignored >> range * iou_thresholds & 1;
      }
      continue;
    }
    for (std::size_t bit = 0; bit < bit_count; ++bit) {
      others[bit] += ~ignored >> bit & 1;
    }
    const std::uint64_t hits = matched & ~ignored & ((std::uint64_t{1} << bit_count) - 1);
    for (std::uint64_t rest = hits; rest != 0; rest &= rest - 1) {
      const auto bit = static_cast<std::size_t>(std::countr_zero(rest));
      counted[bit].push_back(others[bit] + unmatched[bit / iou_thresholds]);
    }
    const int of_any_area = std::popcount(hits & ((1U << iou_thresholds) - 1));
    hits_of_first += detection.instance->rank < 1 ? of_any_area : 0;
    hits_of_ten += detection.instance->rank < 10 ? of_any_area : 0;
  }

  const auto precision = [&](std::size_t range, std::size_t first = 0,
                             std::size_t count = iou_thresholds) {
    if (category.references[range] == 0) {
      return no_figure;
    }
    double sum = 0;
    for (const auto& each : std::span(counted).subspan(range * iou_thresholds + first, count)) {
      sum += average_precision(each, category.references[range]);
    }
    return sum / static_cast<double>(count);
  };
  const auto share = [&](double hits, std::size_t range) {
    return ratio(hits, category.references[range] * iou_thresholds, no_figure);
  };
  const auto recall = [&](std::size_t range) {
    double hits = 0;
    for (const auto& each : std::span(counted).subspan(range * iou_thresholds, iou_thresholds)) {
      hits += static_cast<double>(each.size());
    }
    return share(hits, range);
  };
  return {{precision(0), precision(0, 0, 1), precision(0, 5, 1), precision(1), precision(2),
           precision(3), share(hits_of_first, 0), share(hits_of_ten, 0), recall(0), recall(1),
           recall(2), recall(3)}};
}

} // namespace

DetectionSummary summarize_detections(std::span<const RankedInstance> instances,
                                      Outcome RankedInstance::* outcome, int threads) {
  check_threads(threads);
  std::map<Label, CategoryInstances> by_label;
  auto last = by_label.end();
  for (const RankedInstance& each : instances) {
    if (last == by_label.end() || last->first != each.category) {
      last = by_label.try_emplace(each.category).first;
    }
    if (each.rank == RankedInstance::reference) {
      for (std::size_t range = 0; range < area_ranges; ++range) {
        last->second.references[range] += ~(each.*outcome).ignored >> range * iou_thresholds & 1;
      }
    } else if (std::isnan(each.confidence)) {
      throw std::invalid_argument("a confidence is NaN, which has no rank");
    } else {
      last->second.detections.push_back({each.confidence, each.image, &each});
    }
  }

  DetectionSummary summary;
  std::vector<CategoryInstances*> categories;
  for (auto& [label, category] : by_label) {
    summary.categories.push_back({label, category.references[0], std::ssize(category.detections)});
    categories.push_back(&category);
  }
  constexpr Index grain = 4096;
  parallel_for(std::ssize(categories), workers_for(threads, std::ssize(instances), grain),
               [&](int, Index index) {
                 const auto place = static_cast<std::size_t>(index);
                 summary.categories[place].scores = score_category(*categories[place], outcome);
               });
  for (std::size_t figure = 0; figure < DetectionScores::names.size(); ++figure) {
    const double mean = mean_of(summary.categories, [&](const DetectionSummary::Category& each) {
      const double value = each.scores.values[figure];
      return value == no_figure ? no_score : value;
    });
    summary.overall.values[figure] = std::isnan(mean) ? no_figure : mean;
  }
  return summary;
}

} // namespace maskgauge
