#include "families/soft/connectivity.hpp"

#include "families/soft/tiles.hpp"

#include <utility>

namespace maskgauge::detail {

void Connectivity::find_runs(Levels& reference, Levels& prediction) {
  const MatteKernels& kernel = kernels<MatteKernels>();
  const Index width = reference.rows().width;
  const Index height = reference.rows().height;
  stride_ = width + 1;
  std::fill_n(steps_.reserve(height * stride_ + 2 * word_bits), word_bits, 0);
  std::int32_t* changes = changes_.reserve(stride_ + word_bits);
  for (RowRuns& runs : runs_) {
    runs.clear();
  }
  for (Index y = 0; y < height; ++y) {
    std::uint8_t* steps = steps_of(y);
    if (reference.is_bytes() && prediction.is_bytes()) {
      kernel.steps_of_bytes(reference.rows().row<std::uint8_t>(y),
                            prediction.rows().row<std::uint8_t>(y), width, steps);
    } else {
      kernel.steps_of_shares(reference.row(y, reference.shares()),
                             prediction.row(y, prediction.shares()), width, steps);
    }
    std::fill_n(steps + width, word_bits, 0);
    std::array<std::int32_t, connectivity_steps> begins{};
    std::size_t step = 0;
    const auto count = static_cast<std::size_t>(kernel.list_changes(steps, stride_, changes));
    for (const std::int32_t x : std::span(changes, count)) {
      for (; step < steps[x]; ++step) {
        begins[step] = x;
      }
      while (step > steps[x]) {
        --step;
        runs_[step].add({begins[step], x});
      }
    }
    for (RowRuns& runs : runs_) {
      runs.end_row();
    }
  }
}

void Connectivity::detach(const RowRuns& runs, std::uint8_t step) {
  components_.reset(runs.size());
  for (Index y = 1; y < runs.rows(); ++y) {
    runs.join_rows(y - 1, y, false, components_);
  }
  areas_.assign(components_.number_sets(), 0);
  if (areas_.size() < 2) {
    return;
  }
  for (std::uint32_t run = 0; run < runs.size(); ++run) {
    areas_[components_.set_of(run)] += runs[run].end - runs[run].begin;
  }
  // Of equal components, the first in reading order.
  const auto largest = std::ranges::max_element(areas_) - areas_.begin();
  Index y = 0;
  for (std::uint32_t run = 0; run < runs.size(); ++run) {
    if (components_.set_of(run) != largest) {
      while (runs.start_of(y + 1) <= run) {
        ++y;
      }
      std::fill(steps_of(y) + runs[run].begin, steps_of(y) + runs[run].end, step);
    }
  }
}

double Connectivity::error(Levels& reference, Levels& prediction, const Bitmap& pixels) {
  find_runs(reference, prediction);
  // From the top down, so that the lowest threshold at which a pixel falls out has the last word.
  for (std::size_t step = runs_.size(); step-- > 0;) {

    detach(runs_[step], static_cast<std::uint8_t>(step));
  }
  // No difference between bytes lies within a rounding error of the limit for loose opacity.
  const bool exact = !reference.is_bytes() || !prediction.is_bytes();
  const LevelRows steps{reinterpret_cast<const std::byte*>(steps_of(0)), stride_,
                        reference.rows().width, reference.rows().height,
                        ElementType::of<std::uint8_t>()};
  std::array<Patch, 3> patches{};
  TileSums sums;
  for_each_tile(pixels, [&](const Tile& tile) {
    read_patch(reference.rows(), {0, reference.white(), exact}, tile, 0, patches[0]);
    read_patch(prediction.rows(), {0, prediction.white(), exact}, tile, 0, patches[1]);
    read_patch(steps, {0, connectivity_steps, exact}, tile, 0, patches[2]);
    kernels<MatteKernels>().add_connectivity_error(tile, patches[0], patches[1], patches[2], sums);
  });
  return sums.total();
}

} // namespace maskgauge::detail
