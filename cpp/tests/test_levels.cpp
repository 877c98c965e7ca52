#include "check.hpp"
#include "image.hpp"

#include <maskgauge/levels.hpp>

#include <cmath>
#include <numeric>

namespace {

template <class T> bool stretches_every_level(int bits) {
  const Index count = Index{1} << bits;
  std::vector<T> luma(static_cast<std::size_t>(count));
  std::iota(luma.begin(), luma.end(), T{0});
  std::vector<T> full(luma.size());
  const mg::View<const T> from(luma.data(), {2, count / 2});
  const mg::View<T> out(full.data(), from.shape());
  if constexpr (sizeof(T) == 1) {
    mg::to_full_range(from, out);
  } else {
    mg::to_full_range(from, bits, out);
  }
  const double unit = static_cast<double>(count) / 256;
  return std::ranges::all_of(luma, [&](T level) {
    const double above = std::clamp(level - 16 * unit, 0.0, 219 * unit);
    return full[level] == std::round(above * static_cast<double>(count - 1) / (219 * unit));
  });
}

} // namespace

TEST(limited_range_is_stretched_to_the_nearest_level) {
  CHECK(stretches_every_level<std::uint8_t>(8));
  CHECK(stretches_every_level<std::uint16_t>(10));
  CHECK(stretches_every_level<std::uint16_t>(16));
}
