#include <maskgauge/brats2023.hpp>

#include <maskgauge/components.hpp>
#include <maskgauge/errors.hpp>
#include <maskgauge/overlap_table.hpp>
#include <maskgauge/packed_tools.hpp>

#include "masks/morphology.hpp"
#include "masks/read.hpp"
#include "masks/words.hpp"
#include "scoring/frame.hpp"

namespace maskgauge::brats2023 {
using namespace detail;

namespace {

PackedMask packed(const Bitmap& pixels, const Dims& shape, const Grid& grid) {
  auto pieces = std::make_shared<Pieces>();
  pieces->reset(shape, grid.axes);
  for_each_word(pixels, [&](Index z, Index y, Index column, Word bits) {
    pieces->add({bits, 1, static_cast<std::int32_t>(z), static_cast<std::int32_t>(y),
                 static_cast<std::int32_t>(column)});
  });
  pieces->group();
  return PackedMask(std::move(pieces));
}

/// The 18 neighbours are the three squares that lie across the axes.
void dilate(Bitmap& pixels, const Box& frame) {
  const Box reach = pixels.box().grown(1) & frame;
  Bitmap grown;
  Bitmap square;
  Bitmap spare;
  grown.clear(reach);
  for (const Point& radius : {Point{0, 1, 1}, Point{1, 0, 1}, Point{1, 1, 0}}) {
    square.clear(reach);
    square.apply(BitOp::unite, pixels);
    spread(square, BitOp::unite, radius, spare);
    grown.apply(BitOp::unite, square);
  }
  std::swap(pixels, grown);
}

} // namespace

Scores score(const Mask& reference, const Mask& prediction, const Rule& rule,
             const Spacing& spacing, int threads) {
  const Dims& shape = reference.shape();
  if (shape.size() != 3) {
    throw InputError(InputError::Kind::option,
                     "BraTS scores volumes, but the reference has the shape " + text(shape));
  }
  constexpr int most_dilations = 100;
  check_between(rule.dilation, 0, most_dilations, "dilation");
  checked_grid(reference, prediction, {}, spacing);
  const Grid grid(shape, spacing, stored_order(reference));
  Reader reader;
  Bitmap pixels;
  const auto read = [&](const Mask& mask, const char* name) {
    reader.read_binary(mask, name, grid, pixels);
    return packed(pixels, shape, grid);
  };
  const PackedMask parts = connected_components(read(prediction, "prediction"));
  const PackedMask truth = read(reference, "reference");
  for (int step = 0; step < rule.dilation; ++step) {
    dilate(pixels, grid.frame());
  }
  const PackedMask surroundings = connected_components(packed(pixels, shape, grid));

  const OverlapTable near = overlap_table(surroundings, parts);
  std::vector<std::pair<Label, Label>> lesion_of_part;
  std::vector<bool> is_near(near.prediction.size());
  for (const OverlapTable::Cell& cell : near.cells) {
    lesion_of_part.emplace_back(near.prediction[cell.column].label, near.reference[cell.row].label);
    is_near[cell.column] = true;
  }
  const Gauge gauge({{Overlap{}}, {Surface{.weighted = true}}},
                    {.spacing = spacing, .threads = threads}, Objects::all());
  const Measurement lesions =
      gauge.measure(erased(surroundings, truth, 0), parts.relabeled(lesion_of_part));

  double voxel = 1;
  for (std::size_t axis = 0; axis < 3 && spacing.size() > 0; ++axis) {
    voxel *= spacing[spacing.size() == 1 ? 0 : axis];
  }
  Scores sums{.fp = std::ranges::count(is_near, false), .dice = 0};
  const std::size_t width = gauge.columns().size();
  for (std::size_t row = 0; row < lesions.labels.size(); ++row) {
    const auto own = gauge.scores(std::span(lesions.values).subspan(row * width, width));
    if (static_cast<double>(own.overlap->tp + own.overlap->fn) * voxel > rule.ignored_volume) {
      const bool found = own.overlap->tp + own.overlap->fp > 0;
      ++(found ? sums.tp : sums.fn);
      sums.dice += own.overlap->dice;
      sums.hd95 += found ? own.surface->hd95 : penalty;
    }
  }
  const auto count = static_cast<double>(sums.tp + sums.fp + sums.fn);
  return count > 0 ? Scores{sums.tp, sums.fp, sums.fn, sums.dice / count,
                            (sums.hd95 + penalty * static_cast<double>(sums.fp)) / count}
                   : Scores{};
}

} // namespace maskgauge::brats2023
