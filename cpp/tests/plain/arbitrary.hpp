// Masks and memory layouts out of arbitrary bytes.
#pragma once

#include "plain.hpp"

#include <memory>

namespace plain {

/// Reads the input as a series of choices. Past its end, each is the first option.
class Choices {
public:
  explicit Choices(std::span<const std::uint8_t> input) : rest_(input) {}

  /// `count` is at most 256.
  Index below(Index count);
  bool one_in(Index count) { return below(count) == count - 1; }
  template <class T> T among(std::initializer_list<T> options) {
    return options.begin()[below(std::ssize(options))];
  }

private:
  std::span<const std::uint8_t> rest_;
};

mg::Dims any_shape(Choices& choices, std::size_t rank);
/// Draws boxes, balls, lines and speckle over `image`, in values up to `top`.
Bytes painted(Choices& choices, Bytes image, int top);

/// Axes in any order, padded, stepped or reversed, in memory that ends with the outermost pixels,
/// so that a sanitizer sees any access beyond them.
struct Layout {
  Layout(Choices& choices, const mg::Dims& shape);
  template <class T> [[nodiscard]] Index offset(const Image<T>& image, Index pixel) const {
    Index place = first;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      place += image.coordinate(pixel, axis) * strides[axis];
    }
    return place;
  }

  mg::Dims strides;
  Index first = 0;
  Index size = 1;
};

/// An image in any element type and layout.
struct Stored {
  std::shared_ptr<const void> memory;
  mg::AnyView view;
};
Stored stored(Choices& choices, const Bytes& image);

} // namespace plain
