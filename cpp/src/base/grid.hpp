// A frame's geometry, and the checks that every entry point makes on shapes and spacings.
#pragma once

#include "base/box.hpp"

#include <string>
#include <string_view>

namespace maskgauge::detail {

/// For each of the core's axes (z, y, x), the caller's axis, counted as if the rank were 3.
using Axes = std::array<std::size_t, 3>;
inline constexpr Axes natural_axes{0, 1, 2};

/// Per-axis values with leading axes added, in the order of `axes`.
template <class T>
std::array<T, 3> arranged(const PerAxis<T>& values, T padding, const Axes& axes = natural_axes) {
  std::array<T, 3> padded{padding, padding, padding};
  std::copy_backward(values.begin(), values.end(), padded.end());
  return {padded[axes[0]], padded[axes[1]], padded[axes[2]]};
}

/// The order in which an array is quickest to walk: the smallest stride last.
Axes memory_order(const Dims& shape, const Dims& strides);

struct Grid {
  Grid() = default;
  /// Throws if the spacing does not suit the shape.
  Grid(const Dims& shape, const Spacing& spacing, const Axes& order = natural_axes);

  [[nodiscard]] Box frame() const { return {{}, size}; }
  /// The first of (z, y, x) that the caller's array really has.
  [[nodiscard]] std::size_t first_axis() const { return 3 - rank; }
  /// In units of the smallest spacing.
  [[nodiscard]] double diagonal() const;
  /// The side of a square or cube that is as large as so many pixels, in that unit.
  [[nodiscard]] double side_of(Index pixels) const;
  /// How many pixels along an axis lie within a distance, given in that unit; the frame's at most.
  [[nodiscard]] Index pixels_within(double distance, std::size_t axis) const;
  /// The same without its spacing.
  [[nodiscard]] Grid in_pixels() const;
  bool operator==(const Grid&) const = default;

  std::size_t rank = 0;
  Axes axes = natural_axes;
  Point size{};
  double unit = 1;              ///< the smallest spacing
  std::array<double, 3> step{}; ///< the spacing, in that unit
};

/// "(480, 854)".
std::string text(const Dims& shape);
std::string text(double number);

/// Each throws std::invalid_argument with a message that starts with `name`.
void check_view(const AnyView& view, std::string_view name);
void check_same_shape(const Dims& shape, std::string_view name, const Dims& expected,
                      std::string_view expected_name);
void check_between(double value, double low, double high, std::string_view name);
void check_spacing(const Spacing& spacing);
/// For the families that are defined on images only.
void check_not_volume(const Grid& grid, std::string_view name);

} // namespace maskgauge::detail
