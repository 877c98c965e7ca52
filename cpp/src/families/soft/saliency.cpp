#include <maskgauge/saliency.hpp>

#include "families/soft/map_parts.hpp"
#include "families/soft/weighted_f.hpp"
#include "scoring/soft_pair.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace maskgauge::detail {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();
// The F-measure's weight of precision, beta squared, after Achanta et al. (2009).
constexpr double beta_squared = 0.3;

enum Curve : std::uint8_t { precision_curve, recall_curve, f_curve, e_curve };

template <class T> std::span<T> curve_of(std::span<T> curves, Curve which) {
  return curves.subspan(which * Saliency::curve_length, Saliency::curve_length);
}

struct SaliencyScratch {
  Bitmap object;
  Bitmap chosen;
  MapSurvey survey;
  WeightedF weighted_f;
};

/// The map cut at one threshold.
struct ThresholdCounts {
  double hits;
  double chosen;
  double object;
  double pixels;

  [[nodiscard]] double precision() const { return hits / std::max(chosen, 1.0); }
  [[nodiscard]] double recall() const { return hits / std::max(object, 1.0); }
  [[nodiscard]] double f() const {
    return hits == 0 ? 0 : (1 + beta_squared) * hits / (beta_squared * object + chosen);
  }
  /// The kits divide by one less than the pixels, so a perfect map scores a little over 1.
  [[nodiscard]] double e() const {
    const auto aligned = [&](double in_map, double in_reference) {
      const double one = in_map - chosen / pixels;
      const double other = in_reference - object / pixels;
      const double alignment = 2 * one * other / (one * one + other * other + epsilon);
      return (alignment + 1) * (alignment + 1) / 4;
    };
    const double sum = object == 0        ? pixels - chosen
                       : object == pixels ? chosen
                                          : hits * aligned(1, 1) + (chosen - hits) * aligned(1, 0) +
                                                (object - hits) * aligned(0, 1) +
                                                (pixels - chosen - object + hits) * aligned(0, 0);
    return sum / std::max(pixels - 1, 1.0);
  }
};

/// How high and even one side's values are.
double evenness(double mean, const Spread& side) {
  const double deviation = std::sqrt(side.squares / std::max(side.count - 1, 1.0));
  return 2 * mean / (mean * mean + 1 + deviation + epsilon);
}

/// The structural similarity of the map and the reference in one quadrant.
double similarity(const std::array<Spread, 2>& sides) {
  const Spread all = sides[0] + sides[1];
  if (all.count == 0) {
    return 0;
  }
  const double object = sides[1].count / all.count;
  const double reference_squares = sides[0].count * object;
  const double divisor = all.count - 1 + epsilon;
  const double covariance = reference_squares * (sides[1].mean - sides[0].mean) / divisor;
  const double shared = 4 * all.mean * object * covariance;
  const double whole =
      (all.mean * all.mean + object * object) * (all.squares + reference_squares) / divisor;
  return shared != 0 ? shared / (whole + epsilon) : whole == 0 ? 1 : 0;
}

double s_measure(const MapParts& parts) {
  const Spread background = parts.side(0);
  const Spread object = parts.side(1);
  if (object.count == 0 || background.count == 0) {
    return object.count == 0 ? 1 - background.mean : object.mean;
  }
  double sum = object.count * evenness(object.mean, object) +
               background.count * evenness(1 - background.mean, background);
  for (const auto& sides : parts.quadrants) {
    sum += (sides[0].count + sides[1].count) * similarity(sides);
  }
  return std::max(0.0, sum / 2 / (object.count + background.count));
}

void write_curves(const MapParts& parts, ThresholdCounts cut, std::span<double> curves) {
  for (std::size_t level = Saliency::curve_length; level-- > 0;) {
    cut.hits += static_cast<double>(parts.histograms[1][level]);
    cut.chosen += static_cast<double>(parts.histograms[0][level] + parts.histograms[1][level]);
    curve_of(curves, precision_curve)[level] = cut.precision();
    curve_of(curves, recall_curve)[level] = cut.recall();
    curve_of(curves, f_curve)[level] = cut.f();
    curve_of(curves, e_curve)[level] = cut.e();
  }
}

double curve_mean(std::span<const double> curve) {
  return std::accumulate(curve.begin(), curve.end(), 0.0) / static_cast<double>(curve.size());
}

/// A flat map cannot be stretched, so then its white matters.
LevelScale scale_of(Levels& map, bool rescale) {
  if (const auto [low, high] = map.extent(); rescale && low < high) {
    return {low, high - low};
  }
  map.check_white();
  return map.shares();
}

} // namespace

template <> void check(const Saliency& /*family*/) {}

template <>
void conclude(const Saliency& /*family*/, std::span<const double> curves, SaliencyScores& scores) {
  scores.max_f = std::ranges::max(curve_of(curves, f_curve));
  scores.max_e = std::ranges::max(curve_of(curves, e_curve));
}

template <> SaliencyScores measure(const Saliency& family, Pair& pair) {
  check_is_image(pair.grid(), Saliency::name);
  SoftPair& soft = SoftPair::of(pair);
  if (!soft.is_open()) {
    return {};
  }
  if (pair.grid().frame().empty()) {
    throw InputError(InputError::Kind::other, "saliency is not defined for a frame without pixels");
  }
  if (soft.valid() != nullptr) {
    throw InputError(InputError::Kind::option,
                     "saliency is defined on whole frames, but some pixels are ignored",
                     {"crop both masks", "leave out valid and ignore"});
  }
  auto& scratch = pair.scratch<SaliencyScratch>();
  soft.read_salient(scratch.object);
  Levels& map = soft.prediction();
  LevelScale scale = scale_of(map, family.rescale);
  const MapParts parts = scratch.survey.run(scratch.object, map, scale);
  const Spread background = parts.side(0);
  const Spread object = parts.side(1);
  const Spread all = background + object;

  const std::size_t size = Saliency::curves.size() * Saliency::curve_length;
  soft.curves().resize(soft.curves().size() + size);
  const std::span<double> curves = std::span(soft.curves()).last(size);
  write_curves(parts, {0, 0, object.count, all.count}, curves);

  const double top = scale.offset == 0 ? scale.divisor : map.extent()[1];
  map.at_least(std::lerp(scale.offset, top, std::min(2 * all.mean, 1.0)), scratch.chosen);
  const ThresholdCounts adaptive{static_cast<double>(scratch.chosen.count_common(scratch.object)),
                                 static_cast<double>(scratch.chosen.count()), object.count,
                                 all.count};

  const double background_sum = background.count * background.mean;
  scale.exact = !map.is_bytes();
  SaliencyScores scores{.mae = (background_sum + object.count * (1 - object.mean)) / all.count,
                        .s_measure = s_measure(parts),
                        .weighted_f = object.count == 0
                                          ? 0
                                          : scratch.weighted_f.measure(scratch.object, map, scale,
                                                                       background_sum, pair.grid(),
                                                                       pair.threads()),
                        .mean_f = curve_mean(curve_of(curves, f_curve)),
                        .adaptive_f = adaptive.f(),
                        .mean_e = curve_mean(curve_of(curves, e_curve)),
                        .adaptive_e = adaptive.e()};
  conclude(family, curves, scores);
  return scores;
}

} // namespace maskgauge::detail
