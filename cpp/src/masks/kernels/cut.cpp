#include "masks/kernels/cut.hpp"

#include "base/kernels/words.hpp"

namespace maskgauge::detail {
namespace {

template <class T> void cut(const T* levels, Index length, T least, Word* words) {
  using Batch = xsimd::batch<T>;
  const auto word_at = [=](Index x) {
    return word_where<T>([=](Index lane) {
      const auto loaded = Batch::load_unaligned(levels + x + lane);
      return xsimd::max(loaded, Batch(least)) == loaded;
    });
  };
  Index x = 0;
  for (; x + word_bits <= length; x += word_bits) {
    prefetch(levels + x, 2048);
    *words++ = word_at(x);
  }
  if (x == length) {
    return;
  }
  *words = x > 0 ? word_at(length - word_bits) >> (x + word_bits - length) : 0;
  for (Index index = 0; x == 0 && index < length; ++index) {
    *words |= Word{levels[index] >= least} << index;
  }
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(CutKernels, cut<std::uint8_t>, cut<std::uint16_t>)

} // namespace maskgauge::detail
