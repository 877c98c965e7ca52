// Planes of floats, and the coarse grid on which footage is compared.
#pragma once

#include "tracking/footage/kernels/footage.hpp"

#include <vector>

namespace maskgauge::detail {

/// Calls visit(y, x) for each pixel of a box of one slice.
template <class Visit> void for_each_pixel(const Box& box, Visit visit) {
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    for (Index x = box.begin[2]; x < box.end[2]; ++x) {
      visit(y, x);
    }
  }
}

/// The smallest box around the pixels of `box` for which test(y, x) holds.
template <class Test> Box bounds_where(const Box& box, Test test) {
  Box bounds;
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    Index begin = box.begin[2];
    Index end = box.end[2];
    while (begin < end && !test(y, begin)) {
      ++begin;
    }
    while (begin < end && !test(y, end - 1)) {
      --end;
    }
    bounds = bounds | Box{{0, y, begin}, {1, y + 1, end}};
  }
  return bounds.empty() ? Box{} : bounds;
}

/// A float for each pixel of a box, and one value for everywhere beyond it.
class Layer {
public:
  /// How far past the box `at` may reach. Along x it may go a vector further.
  static constexpr Index rim = 6;

  /// Every pixel starts as `beyond`.
  explicit Layer(const Box& box = {}, float beyond = 0)
      : box_(box), stride_(box.length(2) + 2 * rim + most_lanes),
        origin_((rim - box.begin[1]) * stride_ + rim - box.begin[2]),
        values_(static_cast<std::size_t>((box.length(1) + 2 * rim) * stride_), beyond) {}

  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] float beyond() const { return values_.front(); }
  [[nodiscard]] float& at(Index y, Index x) { return values_[offset(y, x)]; }
  [[nodiscard]] const float& at(Index y, Index x) const { return values_[offset(y, x)]; }
  /// For the kernels, which take one type for what they read and for what they write.
  [[nodiscard]] Plane plane() const {
    return {const_cast<float*>(&at(box_.begin[1], box_.begin[2])), stride_, box_};
  }
  /// The same values in another box.
  [[nodiscard]] Layer within(const Box& box) const;

private:
  [[nodiscard]] std::size_t offset(Index y, Index x) const {
    return static_cast<std::size_t>(origin_ + y * stride_ + x);
  }

  Box box_;
  Index stride_;
  Index origin_;
  std::vector<float> values_;
};

/// A frame in squares of `factor` pixels, which number about 100,000 whatever its size. Lengths on
/// it therefore mean the same at any resolution.
struct CoarseGrid {
  CoarseGrid() = default;
  explicit CoarseGrid(const Dims& shape);

  /// The squares that a box of pixels touches.
  [[nodiscard]] Box covering(const Box& pixels) const;
  [[nodiscard]] Box pixels_of(const Box& squares) const;
  /// The mean of each square that the layer touches.
  [[nodiscard]] Layer reduce(const Layer& fine) const;
  /// The mean of each square, for the first `channels` of an image of the frame's size.
  [[nodiscard]] std::vector<Layer> reduce(const AnyView& image, Index channels) const;
  /// Adds `coarse`, interpolated, to `fine`, whose box is pixels_of(coarse.box()).
  void add_enlarged(const Layer& coarse, const Plane& fine) const;

  Index factor = 1;
  Box pixels; ///< the frame
  Box frame;  ///< its squares
};

} // namespace maskgauge::detail
