// Contrast for callers inside the core, who have a bitmap already and measure frame after frame.
#pragma once

#include "base/grid.hpp"
#include "masks/bitmap.hpp"

#include <maskgauge/contrast.hpp>

#include <memory>

namespace maskgauge::detail {

/// Keeps its scratch memory. With a margin it reads only the object's box, grown by that margin.
class ContrastMeter {
public:
  ContrastMeter();
  ContrastMeter(ContrastMeter&&) noexcept;
  ContrastMeter& operator=(ContrastMeter&&) noexcept;
  ~ContrastMeter();

  /// `inside` is in the grid's axes and within its frame; the spacing plays no part. Throws for bad
  /// options, and for an image that does not suit the grid. Valid until the next call.
  const Histograms& histograms(const AnyView& image, const Grid& grid, const Bitmap& inside,
                               const ContrastOptions& options);

  double bhattacharyya(const AnyView& image, const Grid& grid, const Bitmap& inside,
                       const ContrastOptions& options) {
    return histograms(image, grid, inside, options).bhattacharyya();
  }

private:
  struct Scratch;
  std::unique_ptr<Scratch> scratch_;
};

/// Throws unless the image has the mask's shape, or that and an axis of 1 to 4 channels.
void check_image(const AnyView& image, const Dims& mask_shape);

} // namespace maskgauge::detail
