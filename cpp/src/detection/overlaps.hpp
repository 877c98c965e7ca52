// Overlap tables of instances that come as runs, in a frame and summed over a video.
#pragma once

#include <maskgauge/annotations.hpp>
#include <maskgauge/overlap_table.hpp>

namespace maskgauge::detail {

/// Objects keep their order, with their ids for labels. Only the pairs for which
/// wanted(row, column) holds get a cell; by then the areas are in `out`.
template <class Wanted>
void run_overlaps(std::span<const RunMask> reference, std::span<const InstanceInfo> reference_infos,
                  std::span<const RunMask> prediction,
                  std::span<const InstanceInfo> prediction_infos, OverlapTable& out,
                  Wanted wanted) {
  const auto list = [](auto masks, auto infos, std::vector<OverlapTable::Object>& objects) {
    objects.resize(masks.size());
    for (std::size_t place = 0; place < masks.size(); ++place) {
      objects[place] = {infos[place].id, masks[place].area(), 0};
    }
  };
  list(reference, reference_infos, out.reference);
  list(prediction, prediction_infos, out.prediction);
  out.cells.clear();
  for (std::uint32_t row = 0; row < reference.size(); ++row) {
    for (std::uint32_t column = 0; column < prediction.size(); ++column) {
      if (wanted(row, column)) {
        if (const Index pixels = common_pixels(reference[row], prediction[column]); pixels > 0) {
          out.cells.push_back({row, column, pixels});
        }
      }
    }
  }
}

/// Adds up the tables of a video's frames, by label.
class SummedOverlaps {
public:
  void add(const OverlapTable& frame);
  /// Objects are by ascending label.
  [[nodiscard]] OverlapTable table() const;

private:
  std::map<Label, Index> reference_;
  std::map<Label, Index> prediction_;
  std::map<std::pair<Label, Label>, Index> cells_;
};

/// A video's tracks. An info's area is the mean of those that are not zero.
struct VideoOverlaps {
  OverlapTable table;
  std::vector<InstanceInfo> reference;
  std::vector<InstanceInfo> prediction;
};
VideoOverlaps video_overlaps(const PairedAnnotations& paired, bool by_category);

} // namespace maskgauge::detail
