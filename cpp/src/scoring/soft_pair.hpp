// One frame's soft masks: what a soft family is given.
#pragma once

#include "masks/levels.hpp"
#include "scoring/pair.hpp"

#include <maskgauge/gauge.hpp>

namespace maskgauge::detail {

/// Each part is read when a family first asks for it.
class SoftPair {
public:
  /// The one that goes with the pair.
  static SoftPair& of(Pair& pair) { return pair.scratch<SoftPair>(); }

  /// The masks must be checked, and outlive their scoring. Curves are appended to `curves`.
  void open(const Mask& reference, const Mask& prediction, const Pair& pair,
            std::vector<double>& curves);
  void close() { pair_ = nullptr; }
  /// False for the row of an object that is in neither mask, which has no soft scores.
  [[nodiscard]] bool is_open() const { return pair_ != nullptr; }

  /// What the hard families see of a mask. Valid until the next call for that side.
  Mask hard_reference(const Mask& mask, const Gauge& gauge);
  Mask hard_prediction(const Mask& mask);

  Levels& reference() { return opened(0); }
  Levels& prediction() { return opened(1); }
  /// The reference as a saliency map's: a binary mask's object, or the levels above 128 of 255.
  void read_salient(Bitmap& out);
  /// The pixels that are not ignored, or null for all. Its box is the frame.
  const Bitmap* valid();
  /// Those of them that are in the trimap's unknown band, likewise.
  const Bitmap* scored();
  [[nodiscard]] std::vector<double>& curves() const { return *curves_; }

private:
  Levels& opened(std::size_t side);
  void read_trimap(const AnyView& trimap);

  const Pair* pair_ = nullptr;
  std::array<const Mask*, 2> masks_{};
  std::array<bool, 2> is_opened_{};
  std::vector<double>* curves_ = nullptr;
  std::array<Levels, 2> levels_;
  std::array<Levels, 2> cut_levels_;
  Levels trimap_;
  Reader reader_;
  Bitmap valid_;
  Bitmap band_;
  Bitmap spare_;
};

/// Throws for a volume, which may as well be a batch or an image with channels.
void check_is_image(const Grid& grid, const char* family);

/// A family with `curves` specializes this. It sets the scores of a summary that come from the
/// mean curves.
template <class F>
void conclude(const F& family, std::span<const double> curves, typename F::Scores& scores);

} // namespace maskgauge::detail
