// The two tables in which pairs of values are counted.
#pragma once

#include "overlap/kernels/pairs.hpp"
#include "overlap/pair_counts.hpp"

#include <bit>
#include <utility>

namespace maskgauge::detail {

/// Pixels by pair of elements. The entries are in order of appearance, which keeps those of nearby
/// rows in the cache. Their index is mostly empty, since a collision costs a mispredicted branch.
class RunTable {
public:
  struct Entry {
    Word reference = 0;
    Word prediction = 0;
    Index pixels = 0;
  };

  RunTable() { clear(); }
  /// Keeps the memory, unless it is much.
  void clear() {
    if (slots_.size() > large_index) {
      entries_ = std::vector<Entry>();
      slots_ = std::vector<std::uint32_t>();
    }
    constexpr unsigned first_bits = 10;
    entries_.assign(1, {});
    slots_.assign(1U << first_bits, 0);
    shift_ = 64 - first_bits;
  }

  /// Adds runs, given each one's values and last place. `pending` has room for a number a run.
  void add(const Word* reference, const Word* prediction, const std::uint16_t* ends, Index runs,
           std::uint32_t* pending) {
    // Most runs are found at the first try. Taking those without a branch lets many loads overlap.
    const std::uint32_t* slots = slots_.data();
    Entry* entries = entries_.data();
    const unsigned shift = shift_;
    for (Index run = 0; run < runs; ++run) {
      pending[run] = slots[hash(reference[run], prediction[run]) >> shift];
    }
    std::uint32_t* last = pending;
    for (Index run = 0, before = -1; run < runs; before = ends[run++]) {
      const std::uint32_t place = pending[run];
      Entry& entry = entries[place];
      const Word differs = (entry.reference ^ reference[run]) |
                           (entry.prediction ^ prediction[run]) | Word{place == 0};
      const Index found = differs == 0 ? 1 : 0;
      entry.pixels += (ends[run] - before) & -found;
      *last = static_cast<std::uint32_t>(run);
      last += 1 - found;
    }
    for (const std::uint32_t run : std::span(pending, last)) {
      add_one({reference[run], prediction[run], ends[run] - (run > 0 ? ends[run - 1] : -1)});
    }
  }
  [[nodiscard]] std::span<const Entry> entries() const { return std::span(entries_).subspan(1); }

private:
  static constexpr std::size_t large_index = 1 << 18;

  static Word hash(Word reference, Word prediction) {
    constexpr Word golden_ratio = 0x9e3779b97f4a7c15;
    constexpr Word root_of_two = 0x6a09e667f3bcc909;
    return reference * golden_ratio + prediction * root_of_two;
  }
  std::uint32_t& slot_of(Word reference, Word prediction) {
    std::size_t index = hash(reference, prediction) >> shift_;
    while (slots_[index] != 0 && (entries_[slots_[index]].reference != reference ||
                                  entries_[slots_[index]].prediction != prediction)) {
      index = (index + 1) & (all_bits >> shift_);
    }
    return slots_[index];
  }
  void add_one(const Entry& run) {
    std::uint32_t& slot = slot_of(run.reference, run.prediction);
    if (slot != 0) {
      entries_[slot].pixels += run.pixels;
      return;
    }
    slot = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back(run);
    // A large index misses the cache anyway, and may as well be fuller.
    if (entries_.size() * (slots_.size() < large_index ? 8 : 2) > slots_.size()) {
      grow();
    }
  }
  void grow() {
    shift_ -= 2;
    slots_.assign(4 * slots_.size(), 0);
    for (std::uint32_t place = 1; place < entries_.size(); ++place) {
      slot_of(entries_[place].reference, entries_[place].prediction) = place;
    }
  }

  std::vector<Entry> entries_; ///< the first stands for a free slot
  std::vector<std::uint32_t> slots_;
  unsigned shift_ = 0;
};

/// Pixels by pair of labels below 256. It grows to the labels that it meets.
class DenseTable {
public:
  /// Makes room for labels that have no bits but these.
  void fit(std::uint32_t rows, std::uint32_t columns) {
    const auto row_bits = std::max<unsigned>(std::bit_width(rows), row_bits_);
    const auto column_bits = std::max<unsigned>(std::bit_width(columns), column_bits_);
    if (!counts_.empty() && row_bits == row_bits_ && column_bits == column_bits_) {
      return;
    }
    list_counters(earlier_);
    row_bits_ = row_bits;
    column_bits_ = column_bits;
    // Among few counters, each addition would wait for the one before it. Two copies halve that.
    constexpr std::size_t few = 4096;
    counts_.assign(pairs() * (pairs() <= few ? 2 : 1), 0);
  }
  Counters counters() {
    return {counts_.data(), counts_.data() + counts_.size() - pairs(), row_bits_, column_bits_};
  }
  void append_to(std::vector<ConfusionCell>& out) const {
    out.insert(out.end(), earlier_.begin(), earlier_.end());
    list_counters(out);
  }

private:
  [[nodiscard]] std::size_t pairs() const { return std::size_t{1} << (row_bits_ + column_bits_); }
  void list_counters(std::vector<ConfusionCell>& out) const {
    const auto unused = static_cast<std::size_t>(std::ranges::count(counts_, 0U));
    out.reserve(out.size() + counts_.size() - unused);
    const std::size_t rows = counts_.size() >> column_bits_;
    const std::size_t columns = std::size_t{1} << column_bits_;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto label = static_cast<Label>(row % (std::size_t{1} << row_bits_));
      for (std::size_t column = 0; column < columns; ++column) {
        if (const Index pixels = counts_[row * columns + column]; pixels > 0) {
          out.push_back({label, static_cast<Label>(column), pixels});
        }
      }
    }
  }

  std::vector<std::uint32_t> counts_;
  unsigned row_bits_ = 0;
  unsigned column_bits_ = 0;
  std::vector<ConfusionCell> earlier_; ///< from before it last grew
};

} // namespace maskgauge::detail
