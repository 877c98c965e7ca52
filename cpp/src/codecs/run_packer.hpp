// From the runs of a label image to a PackedMask.
#pragma once

#include <maskgauge/packed_mask.hpp>

#include <vector>

namespace maskgauge::detail {

/// Sorts the runs by value before it cuts them into pieces, of which there are many more. Memory is
/// kept for reuse.
class RunPacker {
public:
  void start(Index height, Index width);
  /// Runs come in row-major order, and have a value other than 0 and at least one pixel.
  void add(std::int32_t y, std::int32_t begin, std::int32_t end, std::uint32_t value) {
    runs_.push_back({value, y, begin, end});
  }
  /// Call between rows. It keeps speckle, with a run for every other pixel, from filling memory.
  void pack_if_many() {
    if (runs_.size() > most_runs) {
      bands_.push_back(pack());
    }
  }
  [[nodiscard]] PackedMask finish();

private:
  static constexpr std::size_t most_runs = 1 << 18;
  struct Run {
    std::uint32_t value;
    std::int32_t y;
    std::int32_t begin;
    std::int32_t end;
  };
  void sort_by_value();
  PackedMask pack();

  Dims shape_;
  std::vector<Run> runs_;
  std::vector<Run> sorted_;
  std::vector<PackedMask> bands_;
};

} // namespace maskgauge::detail
