#include "tracking/thin_parts.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace maskgauge::detail {
namespace {

// All in log-odds against the smoothed posterior. These shrink as noise grows, so the same bounds
// find short lines in a clean image and nothing in a noisy one.

/// The most that one pixel counts for a path, so that a hot pixel makes none.
constexpr float most_for = 5;
/// The most that it counts against one, since a line thinner than a pixel has gaps.
constexpr float most_against = 1;
/// About ln 3: the price of choosing among three next pixels.
constexpr float step_cost = 1.1F;
/// What a path must gather. Noise alone does so less than once in millions of pixels.
constexpr float convincing = 16;
/// The most that a pixel draws from either way along a path. Unbounded, a long line would vouch for
/// noise far from it.
constexpr float most_carried = 12;
/// What a pixel on a path must have of its own.
constexpr float least_own = 1;

/// Adds to `totals` what the best path brings to each pixel from the rows before it, or after it.
void add_carried(std::span<const float> evidence, Index width, bool downward,
                 std::span<float> totals) {
  const Index height = std::ssize(evidence) / width;
  std::vector<float> last(static_cast<std::size_t>(width + 2));
  std::vector<float> next(last.size());
  for (Index row = 0; row < height; ++row) {
    const Index first = (downward ? row : height - 1 - row) * width;
    const float* own = evidence.data() + first;
    const float* before = last.data();
    float* reached = next.data() + 1;
    float* total = totals.data() + first;
    for (Index x = 0; x < width; ++x) {
      const float best = std::max(std::max(before[x], before[x + 1]), before[x + 2]);
      const float carried = std::min(std::max(best - step_cost, 0.F), most_carried);
      reached[x] = carried + own[x];
      total[x] += carried;
    }
    last.swap(next);
  }
}

/// For each pixel, the evidence of the best path through it that has one pixel in each row.
void score_paths(std::span<const float> evidence, Index width, std::span<float> totals) {
  std::ranges::copy(evidence, totals.begin());
  add_carried(evidence, width, true, totals);
  add_carried(evidence, width, false, totals);
}

void transpose(const float* values, Index height, Index width, float* out) {
  constexpr Index band = 16; // Rows whose cache lines are read together.
  for (Index top = 0; top < height; top += band) {
    for (Index x = 0; x < width; ++x) {
      for (Index y = top; y < std::min(top + band, height); ++y) {
        out[x * height + y] = values[y * width + x];
      }
    }
  }
}

} // namespace

void keep_thin_parts(std::span<const float> log_odds, std::span<float> lead, Index width,
                     float* scratch) {
  const Index height = std::ssize(lead) / width;
  std::span evidence(scratch, lead.size());
  std::span totals(scratch + lead.size(), lead.size());
  for (std::size_t at = 0; at < lead.size(); ++at) {
    const float against = lead[at] + 0.5F > 0.5F ? -log_odds[at] : log_odds[at];
    evidence[at] = std::min(std::max(against, -most_against), most_for);
  }
  const auto keep_convincing = [&](std::span<const float> own, auto pixel_of) {
    for (std::size_t at = 0; at < totals.size(); ++at) {
      if (totals[at] > convincing && own[at] > least_own) {
        const auto pixel = static_cast<std::size_t>(pixel_of(static_cast<Index>(at)));
        lead[pixel] = std::tanh(log_odds[pixel] / 2) / 2;
      }
    }
  };
  score_paths(evidence, width, totals);
  keep_convincing(evidence, [](Index at) { return at; });

  transpose(evidence.data(), height, width, totals.data());
  std::swap(evidence, totals);
  score_paths(evidence, height, totals);
  keep_convincing(evidence, [&](Index at) { return at % height * width + at / height; });
}

} // namespace maskgauge::detail
