#include "base/grid.hpp"

#include <maskgauge/errors.hpp>

#include <cmath>
#include <limits>
#include <sstream>

namespace maskgauge {

Dims dense_strides(const Dims& shape) {
  Dims strides = shape;
  std::uint64_t stride = 1; // Unsigned: the shape has not been checked yet.
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<Index>(stride);
    stride *= static_cast<std::uint64_t>(shape[axis]);
  }
  return strides;
}

namespace detail {
namespace {

// Within these, no squared distance leaves the range of a float.
constexpr double smallest_spacing = 1e-12;
constexpr double largest_spacing = 1e12;
constexpr double largest_spacing_ratio = 1e9;

template <class T> std::string tuple_text(const PerAxis<T>& values) {
  std::ostringstream out;
  for (std::size_t axis = 0; axis < values.size(); ++axis) {
    out << (axis > 0 ? ", " : "") << values[axis];
  }
  return "(" + out.str() + (values.size() == 1 ? ",)" : ")");
}

using enum InputError::Kind;

[[noreturn]] void refuse(InputError::Kind kind, std::string_view name, const std::string& problem,
                         std::string remedy) {
  throw InputError(kind, std::string(name) + " " + problem, {std::move(remedy)});
}

} // namespace

Axes memory_order(const Dims& shape, const Dims& strides) {
  const Point size = arranged(shape, Index{1});
  const Point stride = arranged(strides, Index{0});
  const auto jump = [&](std::size_t axis) {
    return size[axis] <= 1 || stride[axis] == 0 ? std::numeric_limits<Index>::max()
                                                : std::abs(stride[axis]);
  };
  Axes order = natural_axes;
  std::ranges::sort(order, [&](std::size_t one, std::size_t other) {
    return jump(one) != jump(other) ? jump(one) > jump(other) : one < other;
  });
  return order;
}

Grid::Grid(const Dims& shape, const Spacing& spacing, const Axes& order)
    : rank(shape.size()), axes(order), size(arranged(shape, Index{1}, order)), step{1, 1, 1} {
  check_spacing(spacing);
  if (spacing.size() > 1 && spacing.size() != rank) {
    refuse(option, "spacing", "is " + tuple_text(spacing) + " for the shape " + text(shape),
           "give one value per axis, or a single value");
  }
  if (spacing.size() > 0) {
    unit = *std::ranges::min_element(spacing);
    step = arranged(spacing, unit, order);
    std::ranges::for_each(step, [&](double& each) { each /= unit; });
  }
}

double Grid::diagonal() const {
  double squared = 0;
  for (std::size_t axis = first_axis(); axis < 3; ++axis) {
    const double side = static_cast<double>(size[axis]) * step[axis];
    squared += side * side;
  }
  return std::sqrt(squared);
}

double Grid::side_of(Index pixels) const {
  const double volume = static_cast<double>(pixels) * step[0] * step[1] * step[2];
  return rank == 3 ? std::cbrt(volume) : rank == 2 ? std::sqrt(volume) : volume;
}

Index Grid::pixels_within(double distance, std::size_t axis) const {
  constexpr double rounding = 1.000001; // Of distances that are held as floats.
  return static_cast<Index>(
      std::min(distance * rounding / step[axis], static_cast<double>(size[axis] - 1)));
}

Grid Grid::in_pixels() const {
  Grid unspaced = *this;
  unspaced.step = {1, 1, 1};
  unspaced.unit = 1;
  return unspaced;
}

std::string text(const Dims& shape) { return tuple_text(shape); }

std::string text(double number) {
  std::ostringstream out;
  out << number;
  return std::isnan(number) ? "NaN" : out.str();
}

void check_view(const AnyView& view, std::string_view name) {
  check_shape(view.shape, name);
  if (view.byte_strides.size() != view.shape.size()) {
    refuse(other, name,
           "has " + std::to_string(view.byte_strides.size()) + " strides for the shape " +
               text(view.shape),
           "give one per axis");
  }
  const int bytes = view.type.bytes;
  if (bytes != 2 && bytes != 4 && bytes != 8 &&
      (bytes != 1 || view.type.kind == NumberKind::floating)) {
    refuse(other, name, "has elements of " + std::to_string(bytes) + " bytes", "use 1, 2, 4 or 8");
  }
  if (view.data == nullptr && std::ranges::min(view.shape) > 0) {
    refuse(other, name, "has the shape " + text(view.shape) + " but a null pointer",
           "give its pixels");
  }
}

void check_same_shape(const Dims& shape, std::string_view name, const Dims& expected,
                      std::string_view expected_name) {
  if (shape != expected) {
    refuse(pairing, name,
           "has the shape " + text(shape) + " but " + std::string(expected_name) + " has " +
               text(expected),
           name == "prediction" && shape.size() == expected.size() + 1
               ? "give one channel (for logits, take the argmax over the classes)"
               : "resize or crop it to match");
  }
}

void check_between(double value, double low, double high, std::string_view name) {
  if (std::isnan(value) || value < low || value > high) {
    refuse(option, name, "is " + text(value),
           "give a number from " + text(low) + " to " + text(high));
  }
}

void check_spacing(const Spacing& spacing) {
  for (const double each : spacing) {
    if (std::isnan(each) || each < smallest_spacing || each > largest_spacing ||
        each > std::ranges::min(spacing) * largest_spacing_ratio) {
      refuse(option, "spacing", "is " + tuple_text(spacing),
             "give positive, finite sizes from 1e-12 "
             "to 1e12, within a factor of 1e9 of each other");
    }
  }
}

void check_not_volume(const Grid& grid, std::string_view name) {
  if (grid.rank == 3) {
    refuse(option, name, "is defined for 2D masks, but got a 3D volume",
           "score its slices or frames as a "
           "sequence, or use sobolev or surface, which work in 3D");
  }
}

} // namespace detail

void check_shape(const Dims& shape, std::string_view name) {
  if (shape.size() == 0 || std::ranges::min(shape) < 0) {
    detail::refuse(InputError::Kind::other, name, "has the shape " + detail::text(shape),
                   "give an array of 1 to 3 axes");
  }
  double pixels = 1;
  for (const Index length : shape) {
    pixels *= static_cast<double>(std::max<Index>(length, 1));
  }
  if (pixels > max_pixels || std::ranges::max(shape) > max_side) {
    detail::refuse(InputError::Kind::other, name,
                   "has the shape " + detail::text(shape) +
                       ", past the limit of 2^31 - 1 pixels and 2^30 " + "along an axis",
                   "work on tiles or on a crop");
  }
}

} // namespace maskgauge
