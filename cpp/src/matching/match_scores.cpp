#include <maskgauge/matching.hpp>

#include "base/ratios.hpp"

namespace maskgauge {
using namespace detail;

namespace {

void add_to(std::vector<double>& sums, const std::vector<double>& more) {
  if (!sums.empty() && !more.empty() && sums.size() != more.size()) {
    throw std::invalid_argument("the totals hold different scores; match with the same metrics");
  }
  sums.resize(std::max(sums.size(), more.size()));
  std::transform(more.begin(), more.end(), sums.begin(), sums.begin(), std::plus());
}

} // namespace

void MatchTotals::merge(const MatchTotals& other) {
  add_to(matched, other.matched);
  add_to(unmatched, other.unmatched);
  tp += other.tp;
  fp += other.fp;
  fn += other.fn;
  iou += other.iou;
  dice += other.dice;
}

MatchScores match_scores(const MatchTotals& totals) {
  const Index tp = totals.tp;
  const Index wrong = totals.fp + totals.fn;
  const double if_empty = tp + wrong > 0 ? 0 : no_score;
  MatchScores scores{.tp = tp,
                     .fp = totals.fp,
                     .fn = totals.fn,
                     .precision = ratio(tp, tp + totals.fp, if_empty),
                     .recall = ratio(tp, tp + totals.fn, if_empty),
                     .f1 = ratio(2 * tp, 2 * tp + wrong),
                     .sq = ratio(totals.iou, tp, if_empty),
                     .pq = ratio(2 * totals.iou, 2 * tp + wrong),
                     .threat_score = ratio(tp, tp + wrong),
                     .dice = ratio(totals.dice, tp, if_empty)};
  for (const double sum : tp > 0 ? totals.matched : totals.unmatched) {
    scores.values.push_back(ratio(sum, tp > 0 ? tp : wrong));
  }
  return scores;
}

MatchScores mean_scores(std::span<const MatchScores> parts) {
  MatchScores mean;
  for (const MatchScores& part : parts) {
    mean.tp += part.tp;
    mean.fp += part.fp;
    mean.fn += part.fn;
    mean.values.resize(std::max(mean.values.size(), part.values.size()));
  }
  for (const auto score :
       {&MatchScores::precision, &MatchScores::recall, &MatchScores::f1, &MatchScores::sq,
        &MatchScores::pq, &MatchScores::threat_score, &MatchScores::dice}) {
    mean.*score = mean_of(parts, score);
  }
  for (std::size_t column = 0; column < mean.values.size(); ++column) {
    mean.values[column] = mean_of(parts, [&](const MatchScores& part) {
      return column < part.values.size() ? part.values[column] : no_score;
    });
  }
  return mean;
}

} // namespace maskgauge
