#include "contrast/colour.hpp"

#include "base/kernels/dispatch.hpp"
#include "contrast/mass_bins.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

constexpr double least_sample = 256;
constexpr Count most_stray_pixels = 2;

/// Moves the pixels that have every channel in range to the front, and counts them.
Index keep_within(const ContrastOptions& options, const Batch& batch, int channels) {
  if (!options.range) {
    return batch.count;
  }
  const auto [low, high] = *options.range;
  Index kept = 0;
  for (Index index = 0; index < batch.count; ++index) {
    bool within = true;
    for (int channel = 0; channel < channels; ++channel) {
      double* plane = batch.planes + channel * Batch::most_pixels;
      within &= plane[index] >= low && plane[index] <= high;
      plane[kept] = plane[index];
    }
    kept += within ? 1 : 0;
  }
  return kept;
}

Colours::Form form_of(const Sides& sides, const ContrastOptions& options) {
  using Form = Colours::Form;
  return sides.channels() < 3 || options.range              ? Form::planes
         : sides.type() == ElementType::of<std::uint8_t>()  ? Form::bytes
         : sides.type() == ElementType::of<std::uint16_t>() ? Form::shorts
         : sides.type() == ElementType::of<float>()         ? Form::floats
                                                            : Form::planes;
}

void check_floats(Sides& sides, const Batch& batch) {
  if (sides.type().kind == NumberKind::floating) {
    sides.check_finite(batch);
  }
}

} // namespace

std::array<double, 2> ColourBins::take_samples(Sides& sides, const ContrastOptions& options) {
  const auto channels = static_cast<std::size_t>(sides.channels());
  // A range may leave next to nothing of a sample, and then a larger one is taken.
  for (double wanted = least_sample;; wanted *= 16) {
    const std::array is_whole = sides.choose_samples(wanted);
    std::array<double, 2> seen{};
    samples_[0].clear();
    samples_[1].clear();
    const auto take = [&](const Batch& batch) {
      check_floats(sides, batch);
      seen[batch.side] += static_cast<double>(batch.count);
      const Index count = keep_within(options, batch, sides.channels());
      std::vector<Colour>& sample = samples_[batch.side];
      sample.resize(sample.size() + static_cast<std::size_t>(count));
      for (std::size_t channel = 0; channel < channels; ++channel) {
        const double* value = batch.planes + channel * Batch::most_pixels;
        for (Colour& colour : std::span(sample).last(static_cast<std::size_t>(count))) {
          colour[channel] = *value++;
        }
      }
    };
    sides.for_each_widened(std::ref(take), Pass::samples);
    const auto kept = [&](std::size_t side) { return static_cast<double>(samples_[side].size()); };
    const auto size = [&](std::size_t side) {
      return static_cast<double>(sides.count(side)) * (kept(side) / std::max(seen[side], 1.0));
    };
    const auto serves = [&](std::size_t side) {
      return is_whole[side] || kept(side) >= least_sample / 2;
    };
    if (serves(0) && serves(1)) {
      return {size(0), size(1)};
    }
  }
}

void ColourBins::append_cell(Count* inside, Count* outside, Index levels, Histograms& out) {
  levels_.clear();
  levels_.take(inside, outside, levels, 0);
  append_by_mass(levels_, starts_, out);
}

void ColourBins::merge_levels(const ColourCells& cells, Histograms& out) {
  const Index count = Index{cells.slices} * cells.cuts * cells.cuts;
  const auto levels_of = [&](Index cell, std::size_t side) {
    return tallies_.of(0, side) + cell * cells.levels;
  };
  sizes_.resize(static_cast<std::size_t>(count));
  std::array<Count, 2> whole{};
  all_cells_.clear(1, cells.levels);
  for (Index cell = 0; cell < count; ++cell) {
    for (std::size_t side = 0; side < 2; ++side) {
      whole[side] += sizes_[static_cast<std::size_t>(cell)][side] = kernels<ColourKernels>().add_up(
          levels_of(cell, side), cells.levels, all_cells_.of(0, side));
    }
  }
  for (Index cell = 0; cell < count; ++cell) {
    const std::array size = sizes_[static_cast<std::size_t>(cell)];
    // A side's few stray pixels would seem to differ in brightness by chance alone.
    const auto is_stray = [&](std::size_t side) {
      return size[side] == 0 || (size[side] <= most_stray_pixels && 2 * size[side] < whole[side]);
    };
    if (is_stray(0) || is_stray(1)) {
      out.inside.push_back(size[0]);
      out.outside.push_back(size[1]);
    } else {
      append_cell(levels_of(cell, 0), levels_of(cell, 1), cells.levels, out);
    }
  }
  // Chroma that is mere noise spreads the pixels over cells that are too small for fine bins. Bins
  // can only hide a difference, so those that show more of one than chance would are the better.
  const double chance = 0.5 / std::sqrt(effective_size(whole[0], whole[1]));
  undivided_.inside.clear();
  undivided_.outside.clear();
  append_cell(all_cells_.of(0, 0), all_cells_.of(0, 1), cells.levels, undivided_);
  if (undivided_.bhattacharyya() + chance < out.bhattacharyya()) {
    std::swap(out, undivided_);
  }
}

void ColourBins::append_bins(Sides& sides, const ContrastOptions& options, Histograms& out) {
  using Form = Colours::Form;
  const int channels = sides.channels();
  const Form form = form_of(sides, options);
  const std::array sizes = take_samples(sides, options);
  const ColourUnits units = form == Form::bytes || form == Form::shorts
                                ? ColourUnits{}
                                : choose_units(samples_, channels, form == Form::planes);
  const ColourCells cells = place_cells(samples_, channels, units, sizes, form == Form::bytes);

  tallies_.clear(sides.workers(), Index{cells.slices} * cells.cuts * cells.cuts * cells.levels);
  const auto count = [&](const Batch& batch) {
    check_floats(sides, batch);
    const void* values =
        form == Form::planes ? static_cast<const void*>(batch.planes) : batch.pixels;
    kernels<ColourKernels>().count_colours({form, channels, keep_within(options, batch, channels),
                                            values, Batch::most_pixels, batch.upcoming},
                                           units, cells, tallies_.of(batch));
  };
  // Floats are checked batch by batch, and gathered batches stay in the cache for that.
  const Pass pass = sides.type().kind == NumberKind::floating ? Pass::sides : sides.quickest_pass();
  form == Form::planes ? sides.for_each_widened(std::ref(count), pass)
                       : sides.for_each(std::ref(count), pass);
  tallies_.collect(pass);
  merge_levels(cells, out);
}

} // namespace maskgauge::detail
