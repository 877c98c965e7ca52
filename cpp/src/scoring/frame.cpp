#include "scoring/frame.hpp"

#include "overlap/pair_counts.hpp"

#include <iterator>

namespace maskgauge {

Reference::Reference(PackedMask mask)
    : mask_(std::move(mask)), cache_(std::make_shared<detail::ReferenceCache>()) {}

namespace detail {
namespace {

/// The grid without the shape's axes of length 1, which `spacing` may leave out too.
Grid without_flat_axes(const Dims& shape, const Spacing& spacing) {
  const Point size = arranged(shape, Index{1});
  const auto rank = static_cast<std::size_t>(std::max<Index>(3 - std::ranges::count(size, 1), 1));
  Axes order = natural_axes;
  std::ranges::sort(order, {}, [&](std::size_t axis) { return std::pair(size[axis] != 1, axis); });
  const Point lengths = arranged(shape, Index{1}, order);
  const std::array steps = arranged(spacing, 1.0, order);
  const Dims real_shape(std::span<const Index>(lengths).last(rank));
  Grid grid(real_shape,
            spacing.size() == shape.size() ? Spacing(std::span(steps).last(rank)) : spacing);
  grid.axes = order;
  return grid;
}

} // namespace

Grid checked_grid(const Mask& reference, const Mask& prediction, const std::optional<Mask>& valid,
                  const Spacing& spacing) {
  check_masks(reference, prediction, valid);
  const Dims& shape = reference.shape();
  if (std::ranges::count(shape, 1) > 0 &&
      (spacing.size() <= 1 || spacing.size() == shape.size() ||
       spacing.size() + static_cast<std::size_t>(std::ranges::count(shape, 1)) == shape.size())) {
    return without_flat_axes(shape, spacing);
  }
  // A volume's few slices go outermost. This follows the shape alone, so that no layout changes a
  // bit.
  return {shape, spacing, shape.size() == 3 && shape[2] < shape[0] ? Axes{2, 1, 0} : natural_axes};
}

OpenFrame::OpenFrame(const Mask& reference, const Mask& prediction,
                     const std::optional<Mask>& valid, const Grid& grid, const Options& options,
                     bool binary, FrameScratch& scratch)
    : reference_(reference), prediction_(prediction), scratch_(scratch), grid_(grid) {
  if (const Reference* kept = reference.reference(); kept != nullptr && !valid) {
    // A thread that finds the cache in use does the work itself.
    cache_lock_ = std::unique_lock(kept->cache().mutex, std::try_to_lock);
    cache_ = cache_lock_ ? &kept->cache() : nullptr;
  }
  if (cache_ == nullptr) {
    find_ignored(valid, options.ignore, scratch.ignored);
  } else if (cache_->grid != grid_ || cache_->ignore != options.ignore ||
             cache_->binary != binary) {
    cache_->grid = {};
    cache_->sides.clear();
    find_ignored(valid, options.ignore, cache_->ignored);
    cache_->ignore = options.ignore;
    cache_->binary = binary;
    cache_->grid = grid_;
  }
  ignored_ = cache_ != nullptr ? &cache_->ignored : &scratch.ignored;
  scratch.pair.begin_frame(grid_, *ignored_, options.threads);
  if (!binary) {
    reference_pieces_ = &pieces_of(reference, "reference", scratch.reference_pieces);
    prediction_pieces_ = &pieces_of(prediction, "prediction", scratch.prediction_pieces);
  }
}

void OpenFrame::find_ignored(const std::optional<Mask>& valid, std::span<const Label> ignore,
                             Bitmap& out) {
  out.clear();
  if (!valid && ignore.empty()) {
    return;
  }
  out.clear(grid_.frame());
  if (valid) {
    scratch_.reader.read_binary(*valid, "valid", grid_, scratch_.spare);
    out.assign_complement(scratch_.spare, grid_.frame());
  }
  if (!ignore.empty()) {
    scratch_.reader.read_equal(reference_, ignore, grid_, scratch_.spare);
    out.apply(BitOp::unite, scratch_.spare);
  }
  out.shrink();
}

const Pieces& OpenFrame::pieces_of(const Mask& mask, std::string_view name, Pieces& storage) {
  if (const AnyView* view = mask.view()) {
    scratch_.reader.read_labels(*view, name, grid_, storage, ignored_);
    return storage;
  }
  return mask.packed().pieces();
}

std::span<const Label> OpenFrame::labels() {
  scratch_.labels.clear();
  std::ranges::set_union(reference_pieces_->values(), prediction_pieces_->values(),
                         std::back_inserter(scratch_.labels));
  return scratch_.labels;
}

void OpenFrame::load(const Mask& mask, const Pieces* pieces, std::string_view name, Label label,
                     ObjectMask& out) {
  out.forget();
  if (pieces == nullptr) {
    scratch_.reader.read_binary(mask, name, grid_, out.scored, ignored_);
    return;
  }
  scratch_.reader.paint_equal(*pieces, {&label, 1}, grid_, out.scored);
  if (!ignored_->box().empty()) {
    out.scored.apply(BitOp::subtract, *ignored_);
    out.scored.shrink();
  }
}

Pair& OpenFrame::object(Label in_reference, Label in_prediction) {
  ObjectMask* reference = &scratch_.reference;
  if (cache_ == nullptr) {
    load(reference_, reference_pieces_, "reference", in_reference, *reference);
  } else {
    auto kept = cache_->sides.find(in_reference);
    if (kept == cache_->sides.end()) {
      ObjectMask side;
      load(reference_, reference_pieces_, "reference", in_reference, side);
      kept = cache_->sides.emplace(in_reference, std::move(side)).first;
    }
    reference = &kept->second;
  }
  load(prediction_, prediction_pieces_, "prediction", in_prediction, scratch_.prediction);
  scratch_.pair.begin_object(*reference, scratch_.prediction);
  return scratch_.pair;
}

Pair& OpenFrame::no_object() {
  scratch_.pair.begin_object(scratch_.nothing, scratch_.nothing);
  return scratch_.pair;
}

} // namespace detail
} // namespace maskgauge
