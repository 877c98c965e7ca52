// Union-find with path halving (Tarjan and van Leeuwen, 1984).
#pragma once

#include "base/buffer.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace maskgauge::detail {

/// A set's root is its first item, so a parent never comes after its child. Memory is kept for
/// reuse.
class DisjointSets {
public:
  /// Starts again, with each of `count` items in a set of its own.
  void reset(std::uint32_t count) {
    std::uint32_t* const parents = parents_.reserve(count);
    std::iota(parents, parents + count, 0U);
    count_ = count;
  }

  void join(std::uint32_t earlier, std::uint32_t later) {
    const std::uint32_t first = root_of(earlier);
    const std::uint32_t second = root_of(later);
    parents_[first] = parents_[second] = parents_[later] = std::min(first, second);
  }

  /// Numbers the sets from 0 in the order of their first items, and returns how many there are.
  /// Call it once, after the last join.
  std::uint32_t number_sets() {
    std::uint32_t* const parents = parents_.data();
    std::uint32_t sets = 0;
    for (std::uint32_t item = 0, end = count_; item < end; ++item) {
      // A root reads back the new number, and any other item its parent's. That needs no branch.
      const std::uint32_t parent = parents[item];
      parents[item] = sets;
      parents[item] = parents[parent];
      sets += static_cast<std::uint32_t>(parent == item);
    }
    return sets;
  }

  /// The number that number_sets gave to the item's set.
  [[nodiscard]] std::uint32_t set_of(std::uint32_t item) const { return parents_[item]; }

private:
  std::uint32_t root_of(std::uint32_t item) {
    for (item = parents_[item]; parents_[item] != item;) {
      item = parents_[item] = parents_[parents_[item]];
    }
    return item;
  }

  Buffer<std::uint32_t> parents_;
  std::uint32_t count_ = 0;
};

} // namespace maskgauge::detail
