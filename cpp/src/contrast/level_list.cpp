#include "contrast/level_list.hpp"

#include "base/kernels/dispatch.hpp"

#include <algorithm>

namespace maskgauge::detail {

GreyLevel* LevelList::make_room(Index more) {
  if (size_ + more >= std::ssize(entries_)) {
    entries_.resize(static_cast<std::size_t>(size_ + more) + 1);
  }
  return entries_.data() + size_;
}

void LevelList::add(double value, Count inside, Count outside) {
  GreyLevel* level = make_room(1);
  level->value = value;
  level[1].below = {level->below[0] + inside, level->below[1] + outside};
  ++size_;
}

void LevelList::take(Count* inside, Count* outside, Index length, int first_value) {
  size_ += kernels<ContrastKernels>().take_levels(inside, outside, length, first_value,
                                                  make_room(length));
}

std::array<Index, 2> LevelList::within(double low, double high) const {
  const auto levels = entries().first(static_cast<std::size_t>(size_));
  return {std::ranges::lower_bound(levels, low, {}, &GreyLevel::value) - levels.begin(),
          std::ranges::upper_bound(levels, high, {}, &GreyLevel::value) - levels.begin()};
}

void LevelList::keep_within(double low, double high) {
  const auto [begin, end] = within(low, high);
  const std::array left_out = counts(0, begin);
  size_ = end - begin;
  std::transform(entries_.begin() + begin, entries_.begin() + end + 1, entries_.begin(),
                 [&](const GreyLevel& level) {
                   return GreyLevel{level.value,
                                    {level.below[0] - left_out[0], level.below[1] - left_out[1]}};
                 });
}

} // namespace maskgauge::detail
