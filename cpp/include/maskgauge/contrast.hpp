// Contrast: the Bhattacharyya coefficient between the pixels inside a mask and those outside it.
//
// The image has the mask's shape (grey, up to three axes), or one more axis of up to four channels.
// The mask is binary. Time is linear in the pixels counted, and results are the same at any thread
// count. NaN or infinity in a counted pixel is refused.
#pragma once

#include <maskgauge/mask.hpp>

#include <array>
#include <optional>
#include <vector>

namespace maskgauge {

/// The most bins that a histogram may have, over all its channels.
inline constexpr Index max_bins = Index{1} << 24;

struct ContrastOptions {
  /// Outside is only the pixels within this Euclidean distance of the mask, which is at least 1.
  std::optional<double> margin{};
  /// Equal bins per channel. Without it the bins follow the pixels, so that the result depends
  /// neither on the object's size nor on a few extreme values.
  std::optional<Index> bins{};
  /// Values beyond it are not counted, and its top edge is in the last bin. Without it, equal bins
  /// span all levels of an 8-bit image, and otherwise the values counted.
  std::optional<std::array<double, 2>> range{};
  int threads = 1;
};

/// Pixel counts over the same bins.
struct Histograms {
  std::vector<Index> inside;
  std::vector<Index> outside;
  /// (bins,), or for equal bins of a colour image, one axis per channel.
  std::vector<Index> shape;
  /// One more than the bins along an axis. Empty for the default bins of a colour image, which are
  /// not boxes.
  std::vector<double> edges;

  /// The sum of sqrt(p_in * p_out): 0 is separable, 1 indistinguishable, NaN if a side is empty.
  [[nodiscard]] double bhattacharyya() const;
};

Histograms contrast_histograms(const AnyView& image, const Mask& mask,
                               const ContrastOptions& options = {});

/// contrast_histograms(...).bhattacharyya(), without the copy.
double bhattacharyya(const AnyView& image, const Mask& mask, const ContrastOptions& options = {});

/// Throws std::invalid_argument for options that no image could be measured with.
void check_options(const ContrastOptions& options);

} // namespace maskgauge
