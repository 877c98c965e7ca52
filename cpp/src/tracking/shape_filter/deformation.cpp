#include "tracking/shape_filter/deformation.hpp"

#include "base/grid.hpp"
#include "base/kernels/dispatch.hpp"
#include "tracking/shape_filter/motion.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace maskgauge::detail {
namespace {

template <class T> double load(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

} // namespace

void Deformation::clear(const Box& cells) {
  cells_ = cells;
  vectors_.assign(cell_count(cells), {});
}

void Deformation::assign(const Deformation& other, const Point& offset, const Box& cells) {
  clear(cells);
  const Box source = moved(other.cells_, offset);
  const Box both = source & cells;
  for (Index y = both.begin[1]; y < both.end[1]; y += cell_side) {
    std::copy_n(&other.vectors_[cell_index(source, y, both.begin[2])], both.length(2) / cell_side,
                &vectors_[cell_index(cells, y, both.begin[2])]);
  }
}

void Deformation::correct(float k21, const Deformation& error, float k22,
                          const Deformation* measured) {
  const auto corrected = [&](float value, float miss, float seen) {
    return std::clamp(value + k21 * miss + k22 * (seen - value), -longest_bend, longest_bend);
  };
  const Shift* seen = (measured != nullptr ? measured : this)->data();
  for (std::size_t cell = 0; cell < vectors_.size(); ++cell) {
    vectors_[cell] = {corrected(vectors_[cell].x, error.vectors_[cell].x, seen[cell].x),
                      corrected(vectors_[cell].y, error.vectors_[cell].y, seen[cell].y)};
  }
}

Shift Deformation::at(Index y, Index x) const {
  return covers(cells_, y, x) ? vectors_[cell_index(cells_, y, x)] : Shift{};
}

void FlowEstimator::between(const Moved& from, const Moved& to, std::span<const Cell> contour,
                            const Point& offset, bool bending, const Box& cells, Deformation& out) {
  smoothed_.resize(contour.size());
  kernels<FieldKernels>().compare(from, to, contour, offset, bending, smoothed_.data());
  moments_.assign(cell_count(cells), {});
  const Box before = moved(cells, -offset);
  for (std::size_t index = 0; index < contour.size(); ++index) {
    if (const Cell& cell = contour[index]; covers(before, cell.y, cell.x)) {
      moments_[cell_index(before, cell.y, cell.x)] = smoothed_[index];
    }
  }
  solve(cells, out);
}

void FlowEstimator::from_optical(const AnyView& flow, const Bitmap& mask, Vector2 motion,
                                 const Box& cells, Deformation& out) {
  // Only the object's own pixels count: beside it, the flow is the background's.
  moments_.assign(cell_count(cells), {});
  const Box before = moved(cells, -rounded(motion));
  const auto read = flow.type.bytes == sizeof(float) ? load<float> : load<double>;
  const auto bend = [](double value) {
    return static_cast<float>(std::clamp<double>(value, -longest_bend, longest_bend));
  };
  mask.for_each_run([&](Index /*z*/, Index y, Index begin, Index end) {
    if (y < before.begin[1] || y >= before.end[1]) {
      return;
    }
    for (Index x = std::max(begin, before.begin[2]); x < std::min(end, before.end[2]); ++x) {
      const std::byte* place = flow.data + y * flow.byte_strides[0] + x * flow.byte_strides[1];
      const Vector2 seen{read(place), read(place + flow.byte_strides[2])};
      if (!std::isfinite(seen.x) || !std::isfinite(seen.y)) {
        throw std::invalid_argument("flow is not finite at " + text(Dims{y, x}) +
                                    "; fill its gaps, or leave the flow out for this frame");
      }
      FlowSums& cell = moments_[cell_index(before, y, x)];
      cell = cell + FlowSums{1, 0, 1, -bend(seen.x - motion.x), -bend(seen.y - motion.y)};
    }
  });
  solve(cells, out);
}

/// Least squares for each cell, over it and its neighbours.
void FlowEstimator::solve(const Box& cells, Deformation& out) {
  // A move of the whole belongs to the velocity. Left in, the two would drift against each other.
  const Shift whole = std::accumulate(moments_.begin(), moments_.end(), FlowSums{}).flow(1);
  for (FlowSums& cell : moments_) {
    cell.xd += cell.xx * whole.x + cell.xy * whole.y;
    cell.yd += cell.xy * whole.x + cell.yy * whole.y;
  }

  const auto width = static_cast<std::size_t>(cells.length(2) / cell_side);
  const std::size_t count = moments_.size();
  smoothed_.resize(count);
  const auto mix = [](const FlowSums& before, const FlowSums& centre, const FlowSums& after) {
    return centre + (before + after) * 0.5F;
  };
  const FlowSums none;
  for (std::size_t row = 0; row < count; row += width) {
    for (std::size_t cell = row; cell < row + width; ++cell) {
      smoothed_[cell] = mix(cell > row ? moments_[cell - 1] : none, moments_[cell],
                            cell + 1 < row + width ? moments_[cell + 1] : none);
    }
  }
  out.clear(cells);
  for (std::size_t cell = 0; cell < count; ++cell) {
    out.data()[cell] = mix(cell >= width ? smoothed_[cell - width] : none, smoothed_[cell],
                           cell + width < count ? smoothed_[cell + width] : none)
                           .flow(1);
  }
}

} // namespace maskgauge::detail
