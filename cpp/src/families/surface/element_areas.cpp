// The surface cuts each edge between a voxel in the mask and one outside at its middle. It wraps
// the fewer kind of voxel, and parts two of them that share no face. A cut that is not flat is
// covered by the triangles that have the largest area in a unit cube. These rules give the areas
// that Nikolov et al. (2021) use.
#include "families/surface/element_areas.hpp"

#include <bit>
#include <cmath>
#include <span>
#include <vector>

namespace maskgauge::detail {
namespace {

using Vector = std::array<double, 3>;
/// Triangles, each as its normal, whose length is its area.
using Triangles = std::vector<Vector>;

Vector normal_of(const Vector& a, const Vector& b, const Vector& c) {
  Vector normal{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t u = (axis + 1) % 3;
    const std::size_t v = (axis + 2) % 3;
    normal[axis] = ((b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u])) / 2;
  }
  return normal;
}

double area_of(const Triangles& triangles, const Vector& step = {1, 1, 1}) {
  double area = 0;
  for (const auto& [z, y, x] : triangles) {
    const Vector scaled{z * step[1] * step[2], y * step[0] * step[2], x * step[0] * step[1]};
    area += std::sqrt(scaled[0] * scaled[0] + scaled[1] * scaled[1] + scaled[2] * scaled[2]);
  }
  return area;
}

// NOLINTNEXTLINE(misc-no-recursion): a cut has at most six corners
Triangles largest_cover(std::span<const Vector> cut) {
  Triangles largest;
  for (std::size_t apex = 1; apex + 1 < cut.size(); ++apex) {
    Triangles triangles = largest_cover(cut.first(apex + 1));
    const Triangles rest = largest_cover(cut.subspan(apex));
    triangles.insert(triangles.end(), rest.begin(), rest.end());
    triangles.push_back(normal_of(cut.front(), cut[apex], cut.back()));
    if (area_of(triangles) > area_of(largest)) {
      largest = std::move(triangles);
    }
  }
  return largest;
}

/// An edge of the cube, from a wrapped voxel to the one whose number differs in the bit `axis`.
struct Edge {
  unsigned voxel;
  unsigned axis;

  [[nodiscard]] Vector middle() const {
    const auto along = [this](unsigned bit) {
      return bit == axis ? 0.5 : (voxel & bit) != 0 ? 1.0 : 0.0;
    };
    return {along(4), along(2), along(1)};
  }
};

Triangles triangles_of(unsigned code) {
  const unsigned wrapped = std::popcount(code) > 4 ? ~code : code;
  const auto is_wrapped = [wrapped](unsigned voxel) { return (wrapped >> voxel & 1) != 0; };
  Triangles triangles;
  std::array<unsigned, 8> visited{};
  for (unsigned start = 0; start < 24; ++start) {
    Edge edge{start / 3, 1U << start % 3};
    if (!is_wrapped(edge.voxel) || is_wrapped(edge.voxel ^ edge.axis)) {
      continue;
    }
    // Each step crosses the cube's face that the edge spans with `across`, and leaves that face.
    std::vector<Vector> cut;
    for (unsigned across = edge.axis == 1 ? 2 : 1; (visited[edge.voxel] & edge.axis) == 0;) {
      visited[edge.voxel] |= edge.axis;
      cut.push_back(edge.middle());
      const unsigned beside = edge.voxel ^ across;
      const unsigned third = 7 ^ edge.axis ^ across;
      edge = !is_wrapped(beside)               ? Edge{edge.voxel, across}
             : !is_wrapped(beside ^ edge.axis) ? Edge{beside, edge.axis}
                                               : Edge{beside ^ edge.axis, across};
      across = third;
    }
    const Triangles cover = largest_cover(cut);
    triangles.insert(triangles.end(), cover.begin(), cover.end());
  }
  return triangles;
}

} // namespace

ElementAreas element_areas(const std::array<double, 3>& step) {
  static const auto by_code = [] {
    std::array<Triangles, ElementAreas().size()> all;
    for (unsigned code = 0; code < all.size(); ++code) {
      all[code] = triangles_of(code);
    }
    return all;
  }();
  ElementAreas areas{};
  for (std::size_t code = 0; code < areas.size(); ++code) {
    areas[code] = area_of(by_code[code], step);
  }
  return areas;
}

} // namespace maskgauge::detail
