#include "families/soft/connectivity.hpp"

#include "families/soft/tiles.hpp"

#include <numeric>
#include <utility>

namespace maskgauge::detail {

void Connectivity::find_runs(Levels& reference, Levels& prediction) {
  const MatteKernels& kernel = kernels<MatteKernels>();
  const Index width = reference.rows().width;
  const Index height = reference.rows().height;
  stride_ = width + 1;
  std::fill_n(steps_.reserve(height * stride_ + 2 * word_bits), word_bits, 0);
  std::int32_t* changes = changes_.reserve(stride_ + word_bits);
  for (Runs& level : levels_) {
    level.runs.clear();
    level.row_ends.clear();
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
        levels_[step].runs.push_back({begins[step], x});
      }
    }
    for (Runs& level : levels_) {
      level.row_ends.push_back(static_cast<std::int32_t>(level.runs.size()));
    }
  }
}

void Connectivity::join(const Runs& level) {
  parents_.resize(level.runs.size());
  std::iota(parents_.begin(), parents_.end(), 0);
  std::int32_t* parents = parents_.data();
  const Run* runs = level.runs.data();
  const auto root_of = [&](std::int32_t run) {
    while (parents[run] != run) {
      run = parents[run] = parents[parents[run]];
    }
    return run;
  };
  std::int32_t above_begin = 0;
  std::int32_t begin = 0;
  for (const std::int32_t end : level.row_ends) {
    for (std::int32_t above = above_begin, run = begin; above < begin && run < end;) {
      if (runs[above].begin < runs[run].end && runs[run].begin < runs[above].end) {
        const std::int32_t one = root_of(above);
        const std::int32_t other = root_of(run);
        parents[std::max(one, other)] = std::min(one, other);
      }
      const bool above_ends = runs[above].end < runs[run].end;
      above += above_ends ? 1 : 0;
      run += above_ends ? 0 : 1;
    }
    above_begin = std::exchange(begin, end);
  }
  for (std::int32_t& parent : parents_) {
    parent = parents[parent];
  }
}

void Connectivity::detach(const Runs& level, std::uint8_t step) {
  areas_.assign(level.runs.size(), 0);
  for (std::size_t run = 0; run < level.runs.size(); ++run) {
    areas_[static_cast<std::size_t>(parents_[run])] += level.runs[run].end - level.runs[run].begin;
  }
  // Of equal components, the first in reading order.
  const auto largest = std::ranges::max_element(areas_) - areas_.begin();
  std::size_t y = 0;
  for (std::size_t run = 0; run < level.runs.size(); ++run) {
    if (parents_[run] != largest) {
      while (static_cast<std::size_t>(level.row_ends[y]) <= run) {
        ++y;
      }
      std::uint8_t* steps = steps_of(static_cast<Index>(y));
      std::fill(steps + level.runs[run].begin, steps + level.runs[run].end, step);
    }
  }
}

double Connectivity::error(Levels& reference, Levels& prediction, const Bitmap& pixels) {
  find_runs(reference, prediction);
  // From the top down, so that the lowest threshold at which a pixel falls out has the last word.
  for (std::size_t step = levels_.size(); step-- > 0;) {
    join(levels_[step]);
    detach(levels_[step], static_cast<std::uint8_t>(step));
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
