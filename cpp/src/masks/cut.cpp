#include <maskgauge/cut.hpp>

#include "base/kernels/dispatch.hpp"
#include "masks/kernels/cut.hpp"
#include "masks/pieces.hpp"

namespace maskgauge {
using namespace detail;

namespace {

template <class T, class Kernel>
PackedMask cut_rows(const View<const T>& levels, T least, Label value, Kernel kernel) {
  check_view(levels, "levels");
  if (levels.shape().size() != 2 || (levels.strides()[1] != 1 && levels.shape()[1] > 1) ||
      value == 0) {
    throw std::invalid_argument("levels must be an image with contiguous rows, and value not 0");
  }
  const Index width = levels.shape()[1];
  std::vector<Word> words(static_cast<std::size_t>((width + word_bits - 1) / word_bits));
  auto pieces = std::make_shared<Pieces>();
  pieces->reset(levels.shape(), natural_axes);
  for (std::int32_t y = 0; y < levels.shape()[0]; ++y) {
    kernel(levels.data() + y * levels.strides()[0], width, least, words.data());
    for (std::size_t column = 0; column < words.size(); ++column) {
      if (words[column] != 0) {
        pieces->add({words[column], value, 0, y, static_cast<std::int32_t>(column)});
      }
    }
  }
  pieces->group();
  return PackedMask(std::move(pieces));
}

} // namespace

PackedMask cut_at(const View<const std::uint8_t>& levels, std::uint8_t least, Label value) {
  return cut_rows(levels, least, value, kernels<CutKernels>().cut_bytes);
}

PackedMask cut_at(const View<const std::uint16_t>& levels, std::uint16_t least, Label value) {
  return cut_rows(levels, least, value, kernels<CutKernels>().cut_pairs);
}

} // namespace maskgauge
