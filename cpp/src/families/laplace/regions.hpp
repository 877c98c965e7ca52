// The 4-connected regions of false positives and of false negatives, and what each touches.
#pragma once

#include "base/disjoint_sets.hpp"
#include "families/laplace/network.hpp"
#include "scoring/pair.hpp"

#include <span>
#include <utility>

namespace maskgauge::detail::laplace {

/// Pixels side by side in a row. `end` lies just past the last.
struct Run {
  Place begin;
  Place end;

  [[nodiscard]] Id length() const { return static_cast<Id>(end.x - begin.x); }
};

/// A region that trajectories cross.
struct Region {
  std::uint32_t first_run;
  std::uint32_t end_run;
  Id pixels;
};

class Regions {
public:
  void find(Pair& pair);

  /// The regions that touch both an inner and an outer pixel.
  [[nodiscard]] std::span<const Region> matched() const {
    return {matched_.data(), matched_count_};
  }
  /// The pixels of the regions that do not touch `side`, inner or outer.
  [[nodiscard]] const Bitmap& cut_off_from(Id side) const { return cut_off_[side]; }
  [[nodiscard]] const Bitmap& inner_pixels() const { return right_[inner]; }

  /// Makes the network of a stretch of matched().
  void connect(std::span<const Region> regions, Network& network) const;
  /// Gives the pixels of a stretch of matched(), in a box around both masks.
  void paint(std::span<const Region> regions, Bitmap& out) const;

private:
  struct Totals {
    std::uint32_t runs;
    Id pixels;
    std::uint32_t touched; ///< a bit for each side
  };
  struct EdgeWord {
    Word edges;
    Place first;
  };

  [[nodiscard]] Run run_at(std::size_t index) const {
    return {edges_[2 * index], edges_[2 * index + 1]};
  }
  void list_runs(Bits bits, Index pixels);
  void join_runs();
  std::span<Totals> number_regions();
  void sort_runs(std::span<Totals> totals);
  void lay_rows(std::span<const Run> runs, Network& network) const;
  void link_rows(Network& network) const;

  PerFace<double> step_{};
  Bitmap around_;
  // See Planes.
  Bitmap reference_;
  Bitmap prediction_;
  Bitmap frame_;
  std::array<Bitmap, 2> right_;
  std::array<Bitmap, 2> beside_;
  Bitmap joined_north_;
  std::array<Bitmap, 2> cut_off_;
  std::array<Bitmap, 2> wrong_;

  std::vector<Region> matched_;
  std::size_t matched_count_ = 0;
  std::vector<Run> matched_runs_; ///< region after region, each in row-major order
  std::uint32_t matched_run_count_ = 0;

  // For one kind of error at a time.
  Buffer<EdgeWord> edge_words_;
  Buffer<Place> edges_; ///< the runs' begins and ends, in turn
  std::uint32_t run_count_ = 0;
  Buffer<std::array<std::uint32_t, 2>> contacts_;
  DisjointSets sets_; ///< of the runs
  Buffer<Totals> totals_;
  Buffer<std::uint32_t> unmatched_runs_;
};

} // namespace maskgauge::detail::laplace
