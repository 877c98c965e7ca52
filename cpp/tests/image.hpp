// An array that owns its pixels, and the masks that several tests share.
#pragma once

#include <maskgauge/maskgauge.hpp>

#include <cstring>
#include <random>
#include <vector>

namespace mg = maskgauge;
using mg::Index;

/// Row-major.
template <class T> struct Image {
  explicit Image(const mg::Dims& extents, T value = {})
      : shape(extents), strides(mg::dense_strides(extents)),
        pixels(static_cast<std::size_t>(shape[0] * strides[0]), value) {}

  [[nodiscard]] Index size() const { return std::ssize(pixels); }
  [[nodiscard]] Index coordinate(Index pixel, std::size_t axis) const {
    return pixel / strides[axis] % shape[axis];
  }
  /// The pixel that lies `by` away along `axis`, or -1 beyond the frame.
  [[nodiscard]] Index neighbour(Index pixel, std::size_t axis, Index by) const {
    const Index there = coordinate(pixel, axis) + by;
    return there < 0 || there >= shape[axis] ? -1 : pixel + by * strides[axis];
  }
  T& operator[](Index pixel) { return pixels[static_cast<std::size_t>(pixel)]; }
  const T& operator[](Index pixel) const { return pixels[static_cast<std::size_t>(pixel)]; }
  [[nodiscard]] mg::View<const T> view() const { return {pixels.data(), shape}; }
  [[nodiscard]] mg::View<T> out() { return {pixels.data(), shape}; }
  bool operator==(const Image&) const = default;

  mg::Dims shape;
  mg::Dims strides;
  std::vector<T> pixels;
};

using Bytes = Image<std::uint8_t>;

template <class T = std::uint8_t, class Value> Image<T> drawn(const mg::Dims& shape, Value value) {
  Image<T> image(shape);
  for (Index pixel = 0; pixel < image.size(); ++pixel) {
    image[pixel] = static_cast<T>(value(pixel));
  }
  return image;
}

inline Bytes disc(const mg::Dims& shape, Index row, Index column, Index radius) {
  return drawn(shape, [&](Index pixel) {
    const Index y = pixel / shape[1] - row;
    const Index x = pixel % shape[1] - column;
    return y * y + x * x <= radius * radius;
  });
}

/// A 30 by 40 frame.
inline Bytes box(Index top, Index bottom, Index left, Index right) {
  return drawn({30, 40}, [&](Index pixel) {
    return pixel / 40 >= top && pixel / 40 < bottom && pixel % 40 >= left && pixel % 40 < right;
  });
}

inline Bytes speckled(const Bytes& mask, unsigned one_in) {
  std::mt19937 random(one_in);
  return drawn(mask.shape,
               [&](Index pixel) { return (mask[pixel] != 0) != (random() % one_in == 0); });
}

/// Labels 1 and 2, either side of the middle.
inline Bytes halved(const Bytes& mask) {
  return drawn(mask.shape, [&](Index pixel) {
    return mask[pixel] * (2 * mask.coordinate(pixel, 1) < mask.shape[1] ? 1 : 2);
  });
}

/// Those for hard masks.
inline mg::Metrics every_family() {
  mg::Metrics metrics;
  std::apply([](auto&... slots) { (slots.emplace(), ...); }, mg::Metrics::slots(metrics));
  metrics.matte.reset();
  metrics.matte_difference.reset();
  metrics.saliency.reset();
  return metrics;
}

template <class T> bool same_bits(const std::vector<T>& one, const std::vector<T>& other) {
  return one.size() == other.size() &&
         (one.empty() || std::memcmp(one.data(), other.data(), one.size() * sizeof(T)) == 0);
}

inline std::vector<double> all_scores(const mg::Mask& reference, const mg::Mask& prediction,
                                      int threads = 1) {
  return mg::Gauge(listed(every_family()), {.threads = threads})
      .measure(reference, prediction)
      .values;
}
