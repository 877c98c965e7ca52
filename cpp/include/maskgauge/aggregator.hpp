// From rows to summaries. ObjectMeans averages over one sequence's frames, and Aggregator over the
// objects of many sequences. A Pool holds what is added up, or ranked, before any ratio is taken.
// Aggregators and pools merge, and their state is plain data that can be saved.
#pragma once

#include <maskgauge/column.hpp>
#include <maskgauge/table.hpp>

#include <array>
#include <map>
#include <span>
#include <vector>

namespace maskgauge {

/// Each object's means over its counted rows. No distance counts for more than its row's diagonal.
class ObjectMeans {
public:
  struct Object {
    std::vector<double> sums;    ///< until a row counts, the latest row
    std::vector<Index> infinite; ///< how many values were infinite; empty if none was
    Index frames = 0;            ///< how many rows count
    bool spurious = true;        ///< whether all of those are spurious

    [[nodiscard]] double mean(std::size_t column) const {
      return frames > 0 ? sums[column] / static_cast<double>(frames) : sums[column];
    }
  };
  using State = std::map<Label, Object>;

  explicit ObjectMeans(std::span<const Column> columns, State state = {});

  /// Takes all of the rows, or none if it throws.
  void add(const Table& rows);
  void clear() { objects_.clear(); }
  [[nodiscard]] const State& state() const { return objects_; }

private:
  void add_row(const Table& rows, std::size_t index, Object& object) const;

  std::vector<Unit> units_;
  State objects_;
  std::vector<Object*> owners_;
};

/// Means over the objects of whole sequences, by column.
///
/// Amounts are summed over a frame's objects, averaged over all of a sequence's frames, and then
/// over the sequences. Other scores are averaged over the objects. There, each spurious object
/// counts as the worst of them does, and none counts where that would improve the mean.
class Aggregator {
public:
  struct State {
    std::vector<double> sums;  ///< of amounts, over all objects; else over those not spurious
    std::vector<double> worst; ///< of the spurious objects
    Index objects = 0;         ///< not spurious
    Index spurious = 0;
    Index sequences = 0;
  };

  explicit Aggregator(std::span<const Column> columns);
  Aggregator(std::span<const Column> columns, State state);

  /// `presence` is the share of its sequence's frames over which the object's means were taken.
  void add_object(std::span<const double> means, double presence, bool spurious);
  /// Every sequence is to be counted, also one without an object.
  void add_sequences(Index count) { state_.sequences += count; }
  void merge(const Aggregator& other);

  /// `absent` holds the scores of an object that is in neither mask, which stand in where there is
  /// no other. If it is empty, or there is no sequence, they are NaN.
  [[nodiscard]] std::vector<double> means(std::span<const double> absent) const;
  [[nodiscard]] const State& state() const { return state_; }

private:
  struct Rule {
    Better better;
    bool amount;
    bool operator==(const Rule&) const = default;
  };

  void add_spurious(std::span<const double> worst, Index count);
  void check_width(std::size_t width) const;

  std::vector<Rule> rules_;
  State state_;
};

/// Rows of numbers under keys of up to four whole numbers, such as a pair of classes.
class Pool {
public:
  using Key = std::array<Label, 4>;
  enum class Kind : std::uint8_t {
    counts,  ///< rows with equal keys add up, exactly for whole numbers below 2^53
    matches, ///< every row is kept, and those with equal keys stay in order
  };
  using State = std::multimap<Key, std::vector<double>>;

  Pool(Kind kind, std::size_t width) : kind_(kind), width_(width) {}

  void add(const Key& key, std::span<const double> row);
  /// Adds another pool's state, saved or not.
  void merge(const State& other);
  [[nodiscard]] const State& state() const { return rows_; }

private:
  Kind kind_;
  std::size_t width_;
  State rows_;
};

} // namespace maskgauge
