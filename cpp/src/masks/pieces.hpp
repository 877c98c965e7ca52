// A label image as pieces, grouped by value: what a PackedMask holds.
#pragma once

#include "base/grid.hpp"
#include "masks/kernels/read.hpp"

#include <span>
#include <vector>

namespace maskgauge::detail {

/// Coordinates follow `order`, the order in which the source was stored. Memory is kept for reuse.
class Pieces {
public:
  void reset(const Dims& shape, const Axes& order);
  void add(const Piece& piece) { pieces_.push_back(piece); }
  void add(const Piece* first, const Piece* last) { pieces_.insert(pieces_.end(), first, last); }
  /// Adds pieces under another value.
  void add(std::span<const Piece> pieces, Label value);
  /// Call once, after the last add. Linear in the pieces, whatever the values.
  void group();
  /// In place of `add` and `group`: takes a grouped copy of `pieces`, which lie elsewhere.
  void assign_grouped(std::span<const Piece> pieces);
  void reserve(std::size_t count) { pieces_.reserve(count); }
  /// Frees what only `group` needs.
  void release_scratch();

  [[nodiscard]] const Dims& shape() const { return shape_; }
  [[nodiscard]] const Axes& order() const { return order_; }
  /// The shape in stored order.
  [[nodiscard]] Point size() const { return arranged(shape_, Index{1}, order_); }
  [[nodiscard]] std::span<const Label> values() const { return values_; }
  [[nodiscard]] std::span<const Piece> of(Label value) const;
  /// The pieces of all values, ascending by value.
  [[nodiscard]] std::span<const Piece> all() const { return pieces_; }

private:
  struct Slot {
    Label value = 0;
    std::size_t count = 0;
  };
  Slot& slot_of(Label value);
  void count_values(std::span<const Piece> pieces);
  /// Lists the values and their starts, if the pieces ascend by value.
  bool list_if_grouped(std::span<const Piece> pieces);
  void sort_from(std::span<const Piece> pieces);

  Dims shape_;
  Axes order_ = natural_axes;
  std::vector<Piece> pieces_;
  std::vector<Label> values_;
  std::vector<std::size_t> starts_;
  std::vector<Piece> spare_;
  std::vector<Slot> slots_; ///< a hash table with open addressing
};

} // namespace maskgauge::detail
