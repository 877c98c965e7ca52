// An image's pixels inside and outside a mask, handed out as plain arrays.
#pragma once

#include "base/grid.hpp"
#include "contrast/kernels/contrast.hpp"
#include "contrast/kernels/pixels.hpp"
#include "contrast/lattice.hpp"
#include "distance/nearest.hpp"
#include "masks/bitmap.hpp"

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
  WordRow inside{};          ///< Pass::frame_by_mask only: the pixels that are of side 0 after all
};

/// Which pixels are handed out. The frame comes as side 1, in place and in batches of any size. In
/// frame_by_mask, each row that may hold some of the inside is a batch of its own.
enum class Pass : std::uint8_t { sides, samples, frame_and_inside, frame_by_mask, frame };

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

  /// From now on hands out only the first channel, if the others add nothing to it.
  void drop_idle_channels(const ContrastOptions& options);
  /// Whether the frame can be handed out, as three of the passes do.
  [[nodiscard]] bool can_read_in_place() const;
  /// The quicker pass for a caller who can subtract the inside from the frame.
  [[nodiscard]] Pass quickest_pass() const;
  /// Prepares Pass::samples, and says of each side whether its sample is all of it.
  std::array<bool, 2> choose_samples(double least_pixels);
  void for_each(const Visit& visit, Pass pass = Pass::sides);
  /// The same with planes of doubles.
  void for_each_widened(const Visit& visit, Pass pass = Pass::sides);
  /// The least and the greatest value. Throws if one is not finite.
  std::array<double, 2> extent();
  /// Throws if a value is not finite.
  void check_finite(const Batch& batch);

private:
  struct Space {
    std::array<Buffer<std::byte>, 2> pixels;
    Buffer<double> planes;
    std::array<double, 2> extent{};
  };
  void surround(const Grid& grid, double margin, int threads);
  void need_outside();
  void hand_out_frame(std::size_t worker, Index band, bool by_mask, const Visit& visit) const;
  void gather_band(std::size_t worker, Index band, Pass pass, const Visit& visit);

  ElementType type_{};
  PixelRow row_;
  Point strides_{};

  const Bitmap* inside_ = nullptr;
  Bitmap outside_;
  bool has_margin_ = false;
  bool has_outside_ = false; ///< without a margin, it is made only if it is needed
  Point size_{};
  Box box_;
  std::array<Lattice, 2> lattices_;
  std::array<Index, 2> counts_{};
  Index bands_ = 0;
  std::vector<Space> spaces_;
  std::size_t spaces_in_use_ = 0;
  Bitmap widened_;
  Nearest nearest_;
  DistanceMap distances_;
};

} // namespace maskgauge::detail
