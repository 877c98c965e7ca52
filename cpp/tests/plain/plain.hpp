// Slow and obvious versions of the scores, pixel by pixel in doubles. They share no code with the
// library.
#pragma once

#include "../image.hpp"

#include <limits>
#include <span>

namespace plain {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Masks of 0 and 1, and a spacing for each axis.
struct Pair {
  Bytes reference;
  Bytes prediction;
  Bytes scored;
  mg::Spacing spacing;
};

Image<double> distance_to(const Bytes& sites, const mg::Spacing& spacing);
Image<double> signed_distance(const Bytes& mask, const mg::Spacing& spacing);
Bytes inverse(const Bytes& mask);
bool has_contour(const Bytes& mask);
/// Each ignored pixel takes the class of the nearest scored one, and background on a tie.
Pair filled(const Pair& pair);
/// The side of a square or cube as large as so many pixels.
double side_of(double pixels, const mg::Spacing& spacing);
Bytes dilated(const Bytes& mask, const mg::Dims& radius);
/// The ignored pixels that lie in a large box without a scored one. The box may leave the frame.
Bytes wide_void(const Pair& pair);
/// A contour of `own` outside the wide voids, and the wrong pixels of `own` that touch those.
Bytes counted(const Bytes& contour, const Bytes& own, const Pair& pair);

// Each takes a filled pair, and gives the family's columns.
using Row = std::vector<double>;
Row measure(const mg::Overlap& family, const Pair& pair);
Row measure(const mg::Perceptual& family, const Pair& pair);
Row measure(const mg::Sobolev& family, const Pair& pair);
Row measure(const mg::Laplace& family, const Pair& pair);
Row measure(const mg::Boundary& family, const Pair& pair);
Row measure(const mg::BoundaryIou& family, const Pair& pair);
Row measure(const mg::Surface& family, const Pair& pair);
Row measure(const mg::Volume& family, const Pair& pair);

/// Throws for a family of soft masks, whose twins are in Python.
inline Row measure_any(const mg::Family& family, const Pair& pair) {
  const auto measure_one = [&]<class F>(const F& chosen) -> Row {
    if constexpr (requires { F::soft; }) {
      throw std::logic_error("no plain version of " + std::string(F::name));
    } else {
      return measure(chosen, pair);
    }
  };
  return std::visit(measure_one, family);
}

/// Makes masks, layouts, spacings and parameters out of any bytes, and throws if the library and
/// the plain versions disagree on them.
void compare(std::span<const std::uint8_t> input);

} // namespace plain
