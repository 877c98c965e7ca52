#include "masks/pieces.hpp"

#include <bit>
#include <functional>
#include <utility>

namespace maskgauge::detail {

void Pieces::reset(const Dims& shape, const Axes& order) {
  shape_ = shape;
  order_ = order;
  pieces_.clear();
  values_.clear();
}

void Pieces::add(std::span<const Piece> pieces, Label value) {
  pieces_.insert(pieces_.end(), pieces.begin(), pieces.end());
  for (Piece& piece : std::span(pieces_).last(pieces.size())) {
    piece.value = value;
  }
}

Pieces::Slot& Pieces::slot_of(Label value) {
  constexpr Word golden_ratio = 0x9e3779b97f4a7c15;
  const std::size_t last = slots_.size() - 1;
  std::size_t index = static_cast<Word>(value) * golden_ratio >> std::countl_zero(Word{last});
  while (slots_[index].value != value && slots_[index].value != 0) {
    index = (index + 1) & last;
  }
  return slots_[index];
}

void Pieces::count_values() {
  for (std::size_t capacity = 256;; capacity *= 8) {
    slots_.assign(capacity, {});
    values_.clear();
    const bool fitted = std::ranges::all_of(pieces_, [&](const Piece& piece) {
      Slot& slot = slot_of(piece.value);
      if (slot.count++ == 0) {
        slot.value = piece.value;
        values_.push_back(piece.value);
      }
      return 2 * values_.size() < capacity;
    });
    if (fitted) {
      return;
    }
  }
}

void Pieces::group() {
  if (!pieces_.empty() &&
      std::ranges::adjacent_find(pieces_, std::not_equal_to{}, &Piece::value) == pieces_.end()) {
    values_.assign(1, pieces_.front().value);
    starts_.assign({0, pieces_.size()});
    return;
  }
  count_values();
  std::ranges::sort(values_);
  starts_.assign(1, 0);
  for (const Label value : values_) {
    // From here on, a slot's count is where its next piece goes.
    starts_.push_back(starts_.back() + std::exchange(slot_of(value).count, starts_.back()));
  }
  spare_.resize(pieces_.size());
  for (const Piece& piece : pieces_) {
    spare_[slot_of(piece.value).count++] = piece;
  }
  pieces_.swap(spare_);
}

void Pieces::release_scratch() {
  spare_ = std::vector<Piece>();
  slots_ = std::vector<Slot>();
}

std::span<const Piece> Pieces::of(Label value) const {
  const auto found = std::ranges::lower_bound(values_, value);
  if (found == values_.end() || *found != value) {
    return {};
  }
  const auto index = static_cast<std::size_t>(found - values_.begin());
  return std::span(pieces_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
}

} // namespace maskgauge::detail
