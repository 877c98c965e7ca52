// COCO's kit traces a polygon's edges step by step on a grid five times as fine, and switches the
// mask on or off wherever the trace passes the middle of a column. The same places are found here
// directly, a column at a time, with the kit's roundings.
#include "base/grid.hpp"
#include "codecs/rle.hpp"

#include <cmath>
#include <numeric>

namespace maskgauge {
namespace {

constexpr Index scale = 5;
/// The middle of column c lies between the fine columns scale * c + middle and the next.
constexpr Index middle = 2;
constexpr double farthest = 1 << 24;
constexpr Index most_crossings = Index{1} << 26;

struct Corner {
  Index x;
  Index y;
};

/// The kit casts, which rounds negative numbers toward zero.
Index rounded(double value) {
  return static_cast<Index>(value + 0.5); // NOLINT(bugprone-incorrect-roundings)
}

Corner fine_corner(double x, double y) {
  for (const double value : {x, y}) {
    if (!(std::abs(value) <= farthest)) {
      throw std::invalid_argument("a polygon has the coordinate " + detail::text(value) +
                                  "; the limit is 2^24");
    }
  }
  return {rounded(scale * x), rounded(scale * y)};
}

/// The first column whose middle lies right of a fine coordinate; also the first such row below.
Index pixel_after(Index fine, Index most) {
  return std::min(std::max<Index>(fine + middle, 0) / scale, most);
}

/// Calls visit(column, fine row) for each of the columns, whose middles the edge must cross.
template <class Visit> void cross(Corner from, Corner to, Index first, Index end, Visit visit) {
  const Index across = std::abs(to.x - from.x);
  const Index down = std::abs(to.y - from.y);
  if (across >= down ? from.x > to.x : from.y > to.y) {
    std::swap(from, to);
  }
  if (across >= down) {
    const double slope = static_cast<double>(to.y - from.y) / static_cast<double>(across);
    const Index to_upper = slope < 0 ? 1 : 0;
    for (Index column = first; column < end; ++column) {
      const auto step = static_cast<double>(scale * column + middle + to_upper - from.x);
      visit(column, rounded(static_cast<double>(from.y) + slope * step));
    }
    return;
  }
  const double slope = static_cast<double>(to.x - from.x) / static_cast<double>(down);
  const double inverse = 1 / slope;
  for (Index column = first; column < end; ++column) {
    const Index left = scale * column + middle;
    const auto has_crossed = [&](Index step) {
      const Index x = rounded(static_cast<double>(from.x) + slope * static_cast<double>(step));
      return (x > left) == (slope > 0);
    };
    // The estimate can be a step off where the line meets the middle exactly.
    auto step = static_cast<Index>((static_cast<double>(left - from.x) + 0.5) * inverse);
    while (has_crossed(step)) {
      --step;
    }
    while (!has_crossed(step + 1)) {
      ++step;
    }
    visit(column, from.y + step);
  }
}

struct PolygonScratch {
  std::vector<Corner> corners;
  std::vector<Index> columns; ///< for each corner, the first column to its right
  std::vector<std::int32_t> next;
  std::vector<std::uint32_t> crossings;
};

} // namespace

void detail::append_polygon(std::span<const double> corners, RunMask& out) {
  if (corners.size() % 2 != 0) {
    throw std::invalid_argument("a polygon has " + std::to_string(corners.size()) +
                                " coordinates, which is not an x and a y for each corner");
  }
  if (corners.empty()) {
    return;
  }
  thread_local PolygonScratch scratch;
  auto& [fine, columns, next, crossings] = scratch;
  fine.clear();
  columns.clear();
  for (std::size_t place = 0; place <= corners.size(); place += 2) {
    const std::size_t own = place < corners.size() ? place : 0;
    fine.push_back(fine_corner(corners[own], corners[own + 1]));
    columns.push_back(pixel_after(fine.back().x, out.width));
  }

  // A counting sort by column. A closed line crosses each an even number of times.
  const auto [leftmost, rightmost] = std::ranges::minmax(columns);
  next.assign(static_cast<std::size_t>(rightmost - leftmost) + 2, 0);
  std::int32_t* const slots = next.data();
  Index total = 0;
  for (std::size_t edge = 0; edge + 1 < fine.size(); ++edge) {
    const auto [first, end] = std::minmax(columns[edge], columns[edge + 1]);
    ++slots[first - leftmost + 1];
    --slots[end - leftmost + 1];
    total += end - first;
  }
  if (total + 2 * std::ssize(out.runs) > most_crossings) {
    throw std::invalid_argument("its polygons cross more columns than the limit of 2^26");
  }
  std::partial_sum(next.begin(), next.end(), next.begin()); // Each column's crossings,
  std::partial_sum(next.begin(), next.end(), next.begin()); // and then where they start.
  crossings.resize(static_cast<std::size_t>(total));
  std::uint32_t* const places = crossings.data();
  const Index height = out.height;
  const Index left = leftmost;
  for (std::size_t edge = 0; edge + 1 < fine.size(); ++edge) {
    const auto [first, end] = std::minmax(columns[edge], columns[edge + 1]);
    if (first < end) {
      cross(fine[edge], fine[edge + 1], first, end, [&](Index column, Index row) {
        places[slots[column - left]++] =
            static_cast<std::uint32_t>(column * height + pixel_after(row, height));
      });
    }
  }

  std::size_t runs = out.runs.size();
  out.runs.resize(runs + crossings.size() / 2);
  std::uint32_t* own = places;
  for (Index column = 0; column < rightmost - left; ++column) {
    std::uint32_t* const end = places + slots[column];
    if (end - own > 2) {
      std::sort(own, end);
    }
    for (; own < end; own += 2) {
      out.runs[runs] = {std::min(own[0], own[1]), std::max(own[0], own[1])};
      runs += static_cast<std::size_t>(own[0] != own[1]);
    }
  }
  out.runs.resize(runs);
}

void draw_polygon(std::span<const double> corners, RunMask& out) {
  detail::append_polygon(corners, out);
  out.unite_runs();
}

} // namespace maskgauge
