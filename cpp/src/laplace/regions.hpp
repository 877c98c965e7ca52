// The 4-connected regions of false positives and of false negatives, and what each touches.
#pragma once

#include "laplace/network.hpp"
#include "pair.hpp"

#include <span>

namespace maskgauge::detail::laplace {

struct Run {
  std::int32_t y;
  std::int32_t begin;
  std::int32_t end;
};

struct Region {
  std::uint32_t first_run = 0;
  std::uint32_t runs = 0;
  std::uint32_t pixels = 0;
  bool false_positive = false;
  bool touches_inner = false;
  bool touches_outer = false;

  /// Whether trajectories cross it.
  [[nodiscard]] bool matched() const { return touches_inner && touches_outer; }
};

class Regions {
public:
  void find(Pair& pair);

  [[nodiscard]] std::span<const Region> all() const { return regions_; }
  /// In row-major order.
  [[nodiscard]] std::span<const Run> runs(const Region& region) const {
    return std::span(grouped_).subspan(region.first_run, region.runs);
  }
  /// A box around every region and the pixels beside it.
  [[nodiscard]] const Box& box() const { return beside_outer_.box(); }
  [[nodiscard]] const Bitmap& inner_pixels() const { return inner_; }
  /// Those within box().
  [[nodiscard]] const Bitmap& outer_pixels() const { return outer_; }

  /// Makes the network of those of `regions` that are matched.
  void connect(std::span<const Region> regions, Network& network) const;

private:
  void add_runs(const Bitmap& wrong);
  void group_runs(std::size_t false_positive_runs);
  void lay_run(const Run& run, Id first, Network& network) const;

  PerFace<double> step_{};
  Bitmap inner_;
  Bitmap outer_;
  Bitmap beside_inner_;
  Bitmap beside_outer_;
  Bitmap wrong_;
  std::vector<Run> runs_;
  std::vector<std::uint32_t> parents_;
  std::vector<Run> grouped_;
  std::vector<Region> regions_;
};

} // namespace maskgauge::detail::laplace
