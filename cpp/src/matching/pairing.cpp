#include "matching/pairing.hpp"

#include <maskgauge/assignment.hpp>
#include <maskgauge/errors.hpp>

#include <map>

namespace maskgauge::detail {
namespace {

using Cell = OverlapTable::Cell;

/// What decides an object's part, beyond its pixels.
struct Role {
  Label category = 0;
  bool crowd = false;
  Index on_crowd = 0;
};

/// `matches` are by ascending row.
std::vector<InstancePair> list_pairs(const OverlapTable& table, std::span<const Cell> matches,
                                     std::span<const Role> rows, std::span<const Role> columns) {
  std::vector<InstancePair> pairs;
  pairs.reserve(rows.size() + columns.size() - matches.size());
  std::vector<bool> taken(columns.size());
  auto match = matches.begin();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const OverlapTable::Object& own = table.reference[row];
    if (match != matches.end() && match->row == row) {
      const OverlapTable::Object& other = table.prediction[match->column];
      pairs.push_back({own.label, other.label, rows[row].category, own.area, other.area,
                       table.iou(*match), table.dice(*match)});
      taken[match->column] = true;
      ++match;
    } else if (own.area > 0 && !rows[row].crowd) {
      pairs.push_back({own.label, 0, rows[row].category, own.area});
    }
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto& [label, area, on_void] = table.prediction[column];
    const bool excused = 2 * (on_void + columns[column].on_crowd) > area + on_void;
    if (!taken[column] && !excused) {
      pairs.push_back({0, label, columns[column].category, 0, area});
    }
  }
  return pairs;
}

bool is_one_to_one(const OverlapTable& table, std::span<const Cell> cells) {
  std::vector<bool> taken(table.prediction.size());
  for (const Cell& cell : cells) {
    if (taken[cell.column]) {
      return false;
    }
    taken[cell.column] = true;
  }
  return std::ranges::adjacent_find(cells, {}, &Cell::row) == cells.end();
}

std::vector<Cell> best_matches(const OverlapTable& table, MatchRule::By by, double threshold) {
  // A threshold such as 0.5 + 2 * 0.05 stands for 0.6. No ratio of pixel counts lies as close as
  // this to a number of three decimals without being equal to it.
  constexpr double rounding = 1e-14;
  const auto score = [&](const Cell& cell) {
    return by == MatchRule::By::iou ? table.iou(cell) : table.dice(cell);
  };
  const auto suffices = [&](const Cell& cell) { return score(cell) >= threshold - rounding; };
  std::vector<Cell> matches;
  std::ranges::copy_if(table.cells, std::back_inserter(matches), suffices);
  if (is_one_to_one(table, matches)) {
    return matches;
  }

  // The weights are those of the two kits, so that equally good matchings are told apart alike.
  const Index rows = std::ssize(table.reference);
  const Index columns = std::ssize(table.prediction);
  const auto most_matches = static_cast<double>(std::min(rows, columns));
  constexpr double dice_bonus = 1e-6;
  std::vector<Candidate> candidates;
  candidates.reserve(table.cells.size());
  for (const Cell& cell : table.cells) {
    const double counts = suffices(cell) ? 1 : 0;
    candidates.push_back({cell.row, cell.column,
                          by == MatchRule::By::iou ? counts + score(cell) / (2 * most_matches)
                                                   : counts * (score(cell) + dice_bonus)});
  }
  matches.clear();
  for (const std::size_t chosen : best_assignment(rows, columns, candidates)) {
    if (suffices(table.cells[chosen])) {
      matches.push_back(table.cells[chosen]);
    }
  }
  return matches;
}

/// Each object's entry in its mask's list of segments.
std::vector<Role> roles_of(const std::vector<OverlapTable::Object>& objects,
                           std::span<const Segment> segments, const std::string& name) {
  const auto refuse = [&](Label id, const char* problem) {
    throw InputError(InputError::Kind::encoding,
                     "the " + name + "'s segment " + std::to_string(id) + problem);
  };
  std::vector<std::optional<Role>> listed(objects.size());
  for (const Segment& segment : segments) {
    const auto found =
        std::ranges::lower_bound(objects, segment.id, {}, &OverlapTable::Object::label);
    if (found == objects.end() || found->label != segment.id) {
      refuse(segment.id, segment.id == 0 ? " is listed, but 0 stands for void"
                                         : " is listed, but has no pixel in the image");
    }
    std::optional<Role>& role = listed[static_cast<std::size_t>(found - objects.begin())];
    if (role) {
      refuse(segment.id, " is listed twice");
    }
    role = Role{segment.category, segment.crowd};
  }
  std::vector<Role> roles;
  roles.reserve(listed.size());
  for (const std::optional<Role>& role : listed) {
    if (!role) {
      refuse(objects[roles.size()].label, " is in the image, but not in its list of segments");
    }
    roles.push_back(*role);
  }
  return roles;
}

} // namespace

std::vector<InstancePair> pair_instances(const OverlapTable& table, MatchRule::By by,
                                         double threshold) {
  return list_pairs(table, best_matches(table, by, threshold),
                    std::vector<Role>(table.reference.size()),
                    std::vector<Role>(table.prediction.size()));
}

std::vector<InstancePair> pair_segments(const OverlapTable& table,
                                        std::span<const Segment> reference,
                                        std::span<const Segment> prediction) {
  if (table.reference_overlaps || table.prediction_overlaps) {
    throw InputError(InputError::Kind::encoding,
                     "segments overlap, but a panoptic image has one for each pixel");
  }
  const std::vector<Role> rows = roles_of(table.reference, reference, "reference");
  std::vector<Role> columns = roles_of(table.prediction, prediction, "prediction");
  // Of several crowds of one category, COCO's kit keeps the last that is listed.
  std::map<Label, Label> crowds;
  for (const Segment& segment : reference) {
    if (segment.crowd) {
      crowds[segment.category] = segment.id;
    }
  }
  std::vector<Cell> matches;
  for (const Cell& cell : table.cells) {
    const Role& own = rows[cell.row];
    if (own.category != columns[cell.column].category) {
      continue;
    }
    if (!own.crowd && table.iou(cell) > 0.5) {
      matches.push_back(cell);
    } else if (own.crowd && crowds[own.category] == table.reference[cell.row].label) {
      columns[cell.column].on_crowd = cell.pixels;
    }
  }
  return list_pairs(table, matches, rows, columns);
}

} // namespace maskgauge::detail
