// A segmenter's output, as the shape filter takes it.
#pragma once

#include "masks/read.hpp"
#include "tracking/shape_filter/field.hpp"

namespace maskgauge::detail {

class Observation {
public:
  /// A binary mask, or probabilities.
  void read(const Mask& measurement, const Grid& grid);
  /// One object of a label image.
  void read(const PackedMask& labels, Label label, const Grid& grid);
  /// Gives a hard mask its log-odds, which are empty if it is. Probabilities have theirs once read.
  void soften(const Grid& grid);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// Gives the shape away, and takes the memory of `other` for the next one.
  void swap_shape(Shape& other) { std::swap(shape_, other); }
  /// The whole frame as it came, or null if that was a hard mask.
  [[nodiscard]] const float* probabilities() const { return soft_ ? dense_.data() : nullptr; }

private:
  bool read_probabilities(const AnyView& view, const Grid& grid);

  Shape shape_;
  bool soft_ = false;
  Buffer<float> dense_;
  Buffer<std::uint8_t> distances_;
  Reader reader_;
};

} // namespace maskgauge::detail
