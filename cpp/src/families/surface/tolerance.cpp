#include "families/surface/tolerance.hpp"

#include <cmath>

namespace maskgauge::detail {

Tolerance::Tolerance(double tolerance, const Grid& grid) {
  constexpr double float_error = 1e-6;
  constexpr double double_error = 1e-12;
  const double radius = tolerance / grid.unit;
  const double limit = radius * radius;
  surely_within_ = maybe_within_ = limit * (1 + float_error);
  if (radius > grid.diagonal()) {
    return;
  }
  const auto squared = [&](Index steps, std::size_t axis) {
    const double length = static_cast<double>(steps) * grid.step[axis];
    return length * length;
  };
  // Only an offset that lies just beyond the tolerance makes the others worth keeping.
  const auto for_each_close_offset = [&](auto visit) {
    const auto most = [&](std::size_t axis) {
      return axis < grid.first_axis() ? 0 : grid.pixels_within(radius, axis) + 1;
    };
    for (Index z = 0; z <= most(0); ++z) {
      for (Index y = 0; y <= most(1); ++y) {
        const double across = squared(z, 0) + squared(y, 1);
        const double x = std::round(std::sqrt(std::max(limit - across, 0.0)) / grid.step[2]);
        const double whole = across + squared(static_cast<Index>(x), 2);
        if (std::abs(whole - limit) <= 2 * float_error * limit) {
          visit(Point{z, y, static_cast<Index>(x)}, whole <= limit * (1 + double_error));
        }
      }
    }
  };
  bool doubt = false;
  for_each_close_offset([&](const Point& /*offset*/, bool within) { doubt = doubt || !within; });
  if (doubt) {
    surely_within_ = limit * (1 - float_error);
    for_each_close_offset([&](const Point& offset, bool within) {
      if (within) {
        close_offsets_.push_back(offset);
      }
    });
  }
}

bool Tolerance::reaches(const Point& place, const Bitmap& targets) const {
  return std::ranges::any_of(close_offsets_, [&](const Point& offset) {
    for (unsigned signs = 0; signs < 8; ++signs) {
      const auto at = [&](std::size_t axis) {
        return place[axis] + ((signs >> axis & 1) != 0 ? offset[axis] : -offset[axis]);
      };
      if (targets.test(at(0), at(1), at(2))) {
        return true;
      }
    }
    return false;
  });
}

} // namespace maskgauge::detail
