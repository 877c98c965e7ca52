// From two masks to their objects, one Pair at a time.
#pragma once

#include "masks/read.hpp"
#include "scoring/pair.hpp"
#include "scoring/tally.hpp"

#include <maskgauge/gauge.hpp>

#include <map>
#include <mutex>

namespace maskgauge::detail {

/// What a Reference keeps, and the settings that it holds for.
struct ReferenceCache {
  std::mutex mutex;
  Grid grid;
  std::vector<Label> ignore;
  bool binary = false;
  Bitmap ignored;
  std::map<Label, ObjectMask> sides;
};

/// What a Workspace holds.
struct FrameScratch {
  Tally tally;
  Reader reader;
  Pair pair;
  Bitmap ignored;
  Bitmap spare;
  ObjectMask reference;
  ObjectMask prediction;
  ObjectMask nothing;
  Pieces reference_pieces;
  Pieces prediction_pieces;
  std::vector<Label> labels;
};

/// Checks a frame's masks, and gives the grid that they are scored on.
Grid checked_grid(const Mask& reference, const Mask& prediction, const std::optional<Mask>& valid,
                  const Spacing& spacing);

/// A checked pair of masks, read and ready to be scored.
class OpenFrame {
public:
  OpenFrame(const Mask& reference, const Mask& prediction, const std::optional<Mask>& valid,
            const Options& options, bool binary, FrameScratch& scratch)
      : OpenFrame(reference, prediction, valid,
                  checked_grid(reference, prediction, valid, options.spacing), options, binary,
                  scratch) {}
  /// For masks that are checked already.
  OpenFrame(const Mask& reference, const Mask& prediction, const std::optional<Mask>& valid,
            const Grid& grid, const Options& options, bool binary, FrameScratch& scratch);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// The non-zero values of either label image, ascending.
  std::span<const Label> labels();
  /// The pair of these values; for binary masks, the values do not matter.
  Pair& object(Label in_reference, Label in_prediction);
  /// The pair of an object that is in neither mask.
  Pair& no_object();

private:
  void find_ignored(const std::optional<Mask>& valid, std::span<const Label> ignore, Bitmap& out);
  const Pieces& pieces_of(const Mask& mask, std::string_view name, Pieces& storage);
  void load(const Mask& mask, const Pieces* pieces, std::string_view name, Label label,
            ObjectMask& out);

  Mask reference_;
  Mask prediction_;
  FrameScratch& scratch_;
  Grid grid_;
  std::unique_lock<std::mutex> cache_lock_;
  ReferenceCache* cache_ = nullptr;
  const Bitmap* ignored_ = nullptr;
  const Pieces* reference_pieces_ = nullptr;
  const Pieces* prediction_pieces_ = nullptr;
};

} // namespace maskgauge::detail
