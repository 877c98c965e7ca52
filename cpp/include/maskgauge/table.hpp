// Scores with a row per frame and object.
#pragma once

#include <maskgauge/view.hpp>

#include <span>
#include <vector>

namespace maskgauge {

struct Table {
  std::vector<Index> frames;
  std::vector<Label> labels;
  std::vector<std::uint8_t> counted;  ///< whether the row counts toward its object's mean
  std::vector<double> diagonals;      ///< the most that a distance counts for in a mean
  std::vector<double> values;         ///< the rows, one after another
  std::vector<std::uint8_t> spurious; ///< whether it counts only because of the prediction

  [[nodiscard]] std::size_t size() const { return labels.size(); }
  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    const std::size_t width = values.size() / size();
    return std::span(values).subspan(index * width, width);
  }
  /// Once this returns, appending `other` cannot fail.
  void make_room_for(const Table& other);
  void append(const Table& other);
  void clear();
};

} // namespace maskgauge
