#include <maskgauge/levels.hpp>

#include "base/grid.hpp"
#include "base/kernels/dispatch.hpp"
#include "codecs/kernels/levels.hpp"

namespace maskgauge {
using namespace detail;

namespace {

template <class T, class Stretch>
void stretch_rows(const View<const T>& luma, const View<T>& out, const Stretch& stretch) {
  check_view(luma, "luma");
  check_view(out, "out");
  check_same_shape(out.shape(), "out", luma.shape(), "luma");
  if (luma.shape().size() != 2 ||
      (luma.shape()[1] > 1 && (luma.strides()[1] != 1 || out.strides()[1] != 1))) {
    throw std::invalid_argument("luma and out must be images with contiguous rows");
  }
  for (Index y = 0; y < luma.shape()[0]; ++y) {
    stretch(luma.data() + y * luma.strides()[0], luma.shape()[1],
            out.data() + y * out.strides()[0]);
  }
}

} // namespace

void to_full_range(const View<const std::uint8_t>& luma, const View<std::uint8_t>& out) {
  stretch_rows(luma, out, kernels<LevelKernels>().stretch_bytes);
}

void to_full_range(const View<const std::uint16_t>& luma, int bits,
                   const View<std::uint16_t>& out) {
  check_between(bits, 9, 16, "bits");
  stretch_rows(luma, out, [bits](const std::uint16_t* from, Index count, std::uint16_t* to) {
    kernels<LevelKernels>().stretch_words(from, count, bits, to);
  });
}

} // namespace maskgauge
