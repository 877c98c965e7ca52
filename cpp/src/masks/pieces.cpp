#include "masks/pieces.hpp"

#include "base/buffer.hpp"

#include <bit>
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

void Pieces::count_values(std::span<const Piece> pieces) {
  for (std::size_t capacity = 256;; capacity *= 8) {
    slots_.assign(capacity, {});
    values_.clear();
    const bool fitted = std::ranges::all_of(pieces, [&](const Piece& piece) {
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

bool Pieces::list_if_grouped(std::span<const Piece> pieces) {
  values_.clear();
  starts_.clear();
  for (auto next = pieces.begin(); next != pieces.end();) {
    const Label value = next->value;
    if (!values_.empty() && value < values_.back()) {
      return false;
    }
    values_.push_back(value);
    starts_.push_back(static_cast<std::size_t>(next - pieces.begin()));
    next = std::find_if(next, pieces.end(), [=](const Piece& each) { return each.value != value; });
  }
  starts_.push_back(pieces.size());
  return true;
}

void Pieces::sort_from(std::span<const Piece> pieces) {
  const auto place_by = [&](auto slot_for) {
    starts_.assign(1, 0);
    for (const Label value : values_) {
      // From here on, a slot's count is where its next piece goes.
      starts_.push_back(starts_.back() + std::exchange(slot_for(value).count, starts_.back()));
    }
    pieces_.resize(pieces.size());
    for (const Piece& piece : pieces) {
      pieces_[slot_for(piece.value).count++] = piece;
    }
  };
  Word value_bits = 0;
  for (const Piece& piece : pieces) {
    value_bits |= static_cast<Word>(piece.value);
  }
  if (value_bits > pieces.size()) {
    count_values(pieces);
    std::ranges::sort(values_);
    place_by([this](Label value) -> Slot& { return slot_of(value); });
    return;
  }
  // Small labels are their own places in the table, and neighbours stay together in the cache.
  slots_.assign(value_bits + 1, {});
  const auto own_slot = [this](Label value) -> Slot& { return slots_[static_cast<Word>(value)]; };
  for (const Piece& piece : pieces) {
    ++own_slot(piece.value).count;
  }
  values_.clear();
  for (Label value = 0; value < std::ssize(slots_); ++value) {
    if (own_slot(value).count > 0) {
      values_.push_back(value);
    }
  }
  place_by(own_slot);
}

void Pieces::group() {
  if (!list_if_grouped(pieces_)) {
    pieces_.swap(spare_);
    sort_from(spare_);
  }
}

void Pieces::assign_grouped(std::span<const Piece> pieces) {
  pieces_.reserve(pieces.size());
  prefer_huge_pages(pieces_.data(), pieces.size_bytes());
  if (list_if_grouped(pieces)) {
    pieces_.assign(pieces.begin(), pieces.end());
  } else {
    sort_from(pieces);
  }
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
