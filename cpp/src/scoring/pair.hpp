// One object in one frame: what a score family is given, and the work that families share.
#pragma once

#include "base/grid.hpp"
#include "distance/nearest.hpp"
#include "masks/bitmap.hpp"
#include "scoring/trace.hpp"

#include <maskgauge/perceptual.hpp>

#include <map>
#include <memory>
#include <optional>
#include <typeindex>

namespace maskgauge::detail {

/// A thread keeps its scratch memory after frames up to 8K. Fresh memory costs more than scoring a
/// small frame does.
inline constexpr Index most_pixels_kept = 1 << 25;

/// One mask's share of the work. A Reference keeps it between calls.
struct ObjectMask {
  /// The object's scored pixels, in the smallest box.
  Bitmap scored;
  /// The sum of those pixels' distances to the outside.
  std::optional<double> depth;
  Bitmap filled;
  bool has_filled = false;

  /// Call after `scored` has changed.
  void forget() {
    depth.reset();
    has_filled = false;
  }
};

struct Counts {
  Index tp = 0;
  Index fp = 0;
  Index fn = 0;
  Index tn = 0;
};

class Pair {
public:
  /// Starts a frame. `ignored` must outlive its scoring.
  void begin_frame(const Grid& grid, const Bitmap& ignored, int threads);
  /// Starts an object of that frame.
  void begin_object(ObjectMask& reference, ObjectMask& prediction);
  /// Starts an object of which only the counts are known, which is enough for `overlap` alone.
  void begin_counts(const Counts& counts) { counts_ = counts; }

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] int threads() const { return threads_; }
  /// Pixels that are in no count and no sum. Its box is empty if there is none.
  [[nodiscard]] const Bitmap& ignored() const { return *ignored_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }
  ObjectMask& reference() { return *reference_; }
  ObjectMask& prediction() { return *prediction_; }

  /// The mask that contours are taken from, in the smallest box: each ignored pixel has the class
  /// of the nearest scored one, and is background on a tie.
  const Bitmap& filled(ObjectMask& side);
  /// The value of a contour distance that needs no work: 0 for equal masks, and else infinity if
  /// either is empty or full.
  [[nodiscard]] std::optional<double> trivial_distance() const;

  /// Unsets the ignored pixels.
  void keep_scored(Bitmap& pixels) const { pixels.apply(BitOp::subtract, *ignored_); }

  /// Where a family writes what its `link` will need of this frame.
  [[nodiscard]] TraceWriter trace() const { return TraceWriter(*trace_); }
  /// Whether the frame has no neighbour in time, so that nobody will read its trace.
  [[nodiscard]] bool is_still() const { return still_; }
  void set_still(bool still) { still_ = still; }
  /// The object's label in the reference.
  [[nodiscard]] Label label() const { return label_; }
  void begin_row(Label label, std::vector<std::byte>& trace) {
    label_ = label;
    trace_ = &trace;
  }

  Nearest& nearest() { return nearest_; }
  /// A family's own scratch memory: made at first use, and kept from frame to frame.
  template <class T> T& scratch() {
    std::shared_ptr<void>& slot = scratch_[typeid(T)];
    if (!slot) {
      slot = std::make_shared<T>();
    }
    return *static_cast<T*>(slot.get());
  }

private:
  void survey_void();

  Grid grid_;
  int threads_ = 1;
  const Bitmap* ignored_ = nullptr;
  Index scored_pixels_ = 0;
  /// How far, along each axis, an ignored pixel can lie from its nearest scored one.
  std::optional<Point> void_reach_;
  /// The scored pixels beside ignored ones. No other is nearest to any.
  Bitmap void_rim_;
  ObjectMask* reference_ = nullptr;
  ObjectMask* prediction_ = nullptr;
  Counts counts_;
  std::vector<std::byte>* trace_ = nullptr;
  bool still_ = false;
  Label label_ = 0;
  Nearest nearest_;
  std::map<std::type_index, std::shared_ptr<void>> scratch_;
};

/// A family's source specializes these. `check` throws for bad parameters; `measure` gives the
/// scores of a frame that has no predecessor.
template <class F> void check(const F& family);
template <class F> typename F::Scores measure(const F& family, Pair& pair);

/// The temporal terms of a family that has some.
void follow(const Perceptual& family, const PerceptualScores& before, PerceptualScores& now);

} // namespace maskgauge::detail
