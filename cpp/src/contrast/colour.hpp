// The default bins of a colour image: cells of chroma, each with grey's bins along the brightness.
// An image without chroma lies in one cell, so the estimate passes smoothly from grey to colour.
#pragma once

#include "contrast/colour_cells.hpp"
#include "contrast/level_list.hpp"
#include "contrast/tallies.hpp"

namespace maskgauge::detail {

/// Keeps its scratch memory.
class ColourBins {
public:
  void append_bins(Sides& sides, const ContrastOptions& options, Histograms& out);

private:
  /// Returns how many pixels in range each side has, by its sample.
  std::array<double, 2> take_samples(Sides& sides, const ContrastOptions& options);
  void append_cell(Count* inside, Count* outside, Index levels, Histograms& out);
  void merge_levels(const ColourCells& cells, Histograms& out);

  ColourSamples samples_;
  Tallies tallies_;
  Tallies all_cells_;
  std::vector<std::array<Count, 2>> sizes_; ///< of each cell
  LevelList levels_;
  std::vector<Index> starts_;
  Histograms undivided_;
};

} // namespace maskgauge::detail
