// Non-owning, strided views: how every array enters and leaves the library.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace maskgauge {

using Index = std::int64_t;
using Label = std::int64_t;

/// Larger images are refused before a pixel is read.
inline constexpr Index max_pixels = (Index{1} << 31) - 1;
inline constexpr Index max_side = Index{1} << 30;

/// One value per axis, outermost first, for up to three axes.
template <class T> class PerAxis {
public:
  PerAxis() = default;
  PerAxis(std::initializer_list<T> values) : PerAxis(std::span(values.begin(), values.size())) {}
  explicit PerAxis(std::span<const T> values) : rank_(values.size()) {
    if (rank_ > values_.size()) {
      throw std::invalid_argument("got " + std::to_string(rank_) + " axes; give at most 3");
    }
    std::copy(values.begin(), values.end(), values_.begin());
  }

  [[nodiscard]] std::size_t size() const { return rank_; }
  [[nodiscard]] const T* begin() const { return values_.data(); }
  [[nodiscard]] const T* end() const { return values_.data() + rank_; }
  T& operator[](std::size_t axis) { return values_[axis]; }
  const T& operator[](std::size_t axis) const { return values_[axis]; }
  bool operator==(const PerAxis&) const = default;

private:
  std::array<T, 3> values_{};
  std::size_t rank_ = 0;
};

/// A shape or its strides.
using Dims = PerAxis<Index>;
/// The size of a pixel along each axis. Empty means 1; a single value serves every axis.
using Spacing = PerAxis<double>;

/// The strides, in elements, of a row-major array without padding.
Dims dense_strides(const Dims& shape);

/// Throws, naming `name`, unless the library takes images of this shape.
void check_shape(const Dims& shape, std::string_view name);

/// A typed view. Strides count elements, and may be negative or zero.
template <class T> class View {
public:
  View(T* data, const Dims& shape) : View(data, shape, dense_strides(shape)) {}
  View(T* data, const Dims& shape, const Dims& strides)
      : data_(data), shape_(shape), strides_(strides) {}

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] const Dims& shape() const { return shape_; }
  [[nodiscard]] const Dims& strides() const { return strides_; }

private:
  T* data_;
  Dims shape_;
  Dims strides_;
};

enum class NumberKind : std::uint8_t { boolean, unsigned_integer, signed_integer, floating };

/// An element type known at run time, in native byte order. Floats of 2 bytes are IEEE halves.
struct ElementType {
  NumberKind kind;
  int bytes;

  template <class T> static constexpr ElementType of() {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
    return {std::is_same_v<std::remove_cv_t<T>, bool> ? NumberKind::boolean
            : std::is_floating_point_v<T>             ? NumberKind::floating
            : std::is_signed_v<T>                     ? NumberKind::signed_integer
                                                      : NumberKind::unsigned_integer,
            sizeof(T)};
  }
  bool operator==(const ElementType&) const = default;
};

/// A read-only view of any element type. Every View converts to it.
struct AnyView {
  AnyView(const void* first, ElementType element, const Dims& extents, const Dims& steps_in_bytes)
      : data(static_cast<const std::byte*>(first)), type(element), shape(extents),
        byte_strides(steps_in_bytes) {}

  template <class T>
  AnyView(const View<T>& view)
      : AnyView(view.data(), ElementType::of<T>(), view.shape(), view.strides()) {
    for (std::size_t axis = 0; axis < byte_strides.size(); ++axis) {
      byte_strides[axis] *= type.bytes;
    }
  }

  const std::byte* data;
  ElementType type;
  Dims shape;
  Dims byte_strides;
};

} // namespace maskgauge
