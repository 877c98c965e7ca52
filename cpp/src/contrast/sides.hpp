// An image's pixels inside and outside a mask, handed out as plain arrays.
#pragma once

#include "bitmap.hpp"
#include "grid.hpp"
#include "kernels/contrast.hpp"
#include "kernels/pixels.hpp"
#include "nearest.hpp"

#include <maskgauge/contrast.hpp>

#include <functional>
#include <vector>

namespace maskgauge::detail {

/// Some pixels of one side.
struct Batch {
  static constexpr Index most_pixels = 4096;

  std::size_t worker;
  std::size_t band; ///< bands are the same at any thread count, and each has one worker
  std::size_t side; ///< 0 inside, 1 outside
  Index count;
  const std::byte* pixels;   ///< in the image's type, channels side by side
  const std::byte* upcoming; ///< where the image goes on: worth prefetching
  double* planes;            ///< for_each_widened only: a plane of most_pixels for each channel
};

/// Takes care of the image's layout, the mask's form, the margin and the threads, so that nothing
/// after it has to.
class Sides {
public:
  using Visit = std::function<void(const Batch&)>;

  void split(const AnyView& image, const Grid& grid, const Bitmap& inside,
             const ContrastOptions& options);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] int channels() const { return row_.channels; }
  [[nodiscard]] Index count(std::size_t side) const { return counts_[side]; }
  [[nodiscard]] std::size_t workers() const { return spaces_in_use_; }
  [[nodiscard]] std::size_t bands() const { return static_cast<std::size_t>(bands_); }

  void for_each(const Visit& visit);
  /// The same, but where that is quicker, side 1 is the whole frame, read in place and in batches
  /// of any size. Returns whether it was: the caller then subtracts the inside.
  bool for_each_or_whole(const Visit& visit);
  /// The same with doubles. Unless `extent` is null, it
  /// receives the least and the greatest value, and one that is not finite throws.
  void for_each_widened(const Visit& visit, std::array<double, 2>* extent = nullptr);

private:
  struct Space {
    std::array<Buffer<std::byte>, 2> pixels;
    Buffer<double> planes;
    std::array<double, 2> extent{};
  };
  void surround(const Grid& grid, double margin, int threads);
  void walk(bool whole, const Visit& visit);
  void walk_band(std::size_t worker, Index band, bool whole, const Visit& visit);

  ElementType type_{};
  PixelRow row_;
  Point strides_{};

  const Bitmap* inside_ = nullptr;
  Bitmap outside_;
  bool has_outside_ = false; ///< without a margin, it is made only if it is needed
  Box box_;
  std::array<Index, 2> counts_{};
  Index bands_ = 0;
  std::vector<Space> spaces_;
  std::size_t spaces_in_use_ = 0;
  Bitmap widened_;
  Nearest nearest_;
  DistanceMap distances_;
};

/// A table of counts for each worker and side.
class Tallies {
public:
  void clear(std::size_t workers, Index length);
  Count* of(const Batch& batch) { return of(batch.worker, batch.side); }
  Count* of(std::size_t worker, std::size_t side) {
    return counts_.data() + (2 * worker + side) * length_;
  }
  /// Moves every worker's counts to the first worker's tables.
  void collect();
  /// Collects the first `bins` counts of each side.
  void write(Index bins, Histograms& out);

private:
  std::vector<Count> counts_;
  std::size_t length_ = 0;
};

/// n1 n2 / (n1 + n2): the sample size that the bias of an estimate follows.
inline double effective_size(double inside, double outside) {
  return inside * outside / std::max(inside + outside, 1.0);
}

} // namespace maskgauge::detail
