#include <maskgauge/resize.hpp>

#include "base/kernels/dispatch.hpp"
#include "masks/kernels/resize.hpp"
#include "masks/pieces.hpp"

#include <bit>

namespace maskgauge {
using namespace detail;

namespace {

void check_target(const Dims& from, const Dims& to) {
  check_shape(to, "the new shape");
  const auto has_pixels = [](const Dims& shape) { return std::ranges::count(shape, 0) == 0; };
  if (from.size() != to.size() || !has_pixels(from) || !has_pixels(to)) {
    throw std::invalid_argument("cannot resize " + text(from) + " to " + text(to));
  }
}

/// For each old pixel of an axis, and for the end, the first new pixel that samples it or a later.
std::vector<Index> first_samplers(Index from, Index to) {
  std::vector<Index> firsts(static_cast<std::size_t>(from) + 1);
  for (Index old = 0; old <= from; ++old) {
    firsts[old] = (2 * old * to + from - 1) / (2 * from);
  }
  return firsts;
}

/// The words of the new row that one old word covers, from the column that it returns.
Index stretch_word(const Piece& piece, const std::vector<Index>& firsts, std::vector<Word>& words) {
  const Index left = piece.column * word_bits;
  const Index column = firsts[left + std::countr_zero(piece.bits)] / word_bits;
  const Index right = firsts[left + std::bit_width(piece.bits)];
  words.assign(static_cast<std::size_t>((right + word_bits - 1) / word_bits - column), 0);
  for (Word rest = piece.bits; rest != 0;) {
    const Index low = std::countr_zero(rest);
    const Index high = low + std::countr_one(rest >> low);
    rest &= ~bit_range(low, high);
    const Index begin = firsts[left + low] - column * word_bits;
    const Index end = firsts[left + high] - column * word_bits;
    for (Index at = begin / word_bits; at * word_bits < end; ++at) {
      words[at] |= bit_range(begin - at * word_bits, end - at * word_bits);
    }
  }
  return column;
}

/// Where each new pixel of an axis lies: between the old pixel `lower` and the next.
struct Taps {
  Taps(Index from, Index to) : lower(to), share(to) {
    for (Index at = 0; at < to; ++at) {
      const Index place = std::clamp((2 * at + 1) * from - to, Index{0}, 2 * to * (from - 1));
      lower[at] = static_cast<std::int32_t>(place / (2 * to));
      share[at] =
          static_cast<float>(static_cast<double>(place % (2 * to)) / static_cast<double>(2 * to));
    }
  }
  std::vector<std::int32_t> lower;
  std::vector<float> share;
};

/// Resizes the last axis first. Each outer axis then blends two blocks that it keeps.
template <class T> class Linear {
public:
  Linear(const View<const T>& levels, const Dims& shape) : levels_(levels), shape_(shape) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      taps_.emplace_back(levels.shape()[axis], shape[axis]);
    }
  }

  template <class Out> void resize(const T* from, std::size_t axis, Out* to) {
    const Index last = levels_.shape()[axis] - 1;
    const Index stride = levels_.strides()[axis];
    const Taps& taps = taps_[axis];
    if (axis + 1 == shape_.size()) {
      resize_row(from, to);
      return;
    }
    const Index block = dense_strides(shape_)[axis];
    std::array<std::vector<float>, 2> blocks{std::vector<float>(block), std::vector<float>(block)};
    std::array<Index, 2> held{-1, -1};
    const auto resized = [&](Index old) {
      if (std::exchange(held[old % 2], old) != old) {
        resize(from + old * stride, axis + 1, blocks[old % 2].data());
      }
      return blocks[old % 2].data();
    };
    for (Index at = 0; at < shape_[axis]; ++at) {
      const Index lower = taps.lower[at];
      blend(resized(lower), resized(std::min(lower + 1, last)), taps.share[at], block,
            to + at * block);
    }
  }

private:
  template <class Out> void resize_row(const T* from, Out* to) {
    const std::size_t axis = shape_.size() - 1;
    const Index length = levels_.shape()[axis];
    const Index stride = levels_.strides()[axis];
    row_.resize(static_cast<std::size_t>(length) + 1);
    for (Index x = 0; x < length; ++x) {
      // Infinite logits would give NaN.
      row_[x] = std::is_integral_v<T> ? static_cast<float>(from[x * stride])
                                      : std::clamp<float>(from[x * stride], -1e38F, 1e38F);
    }
    row_[length] = row_[length - 1];
    const auto sample = kernels<ResizeKernels>().sample;
    if constexpr (std::is_same_v<Out, float>) {
      sample(row_.data(), taps_[axis].lower.data(), taps_[axis].share.data(), shape_[axis], to);
    } else {
      std::vector<float> line(shape_[axis]);
      sample(row_.data(), taps_[axis].lower.data(), taps_[axis].share.data(), shape_[axis],
             line.data());
      blend(line.data(), line.data(), 0, shape_[axis], to);
    }
  }

  template <class Out>
  static void blend(const float* first, const float* second, float share, Index count, Out* to) {
    const auto& table = kernels<ResizeKernels>();
    if constexpr (std::is_same_v<Out, float>) {
      table.blend_floats(first, second, share, count, to);
    } else if constexpr (sizeof(Out) == 1) {
      table.blend_bytes(first, second, share, count, to);
    } else {
      table.blend_words(first, second, share, count, to);
    }
  }

  View<const T> levels_;
  Dims shape_;
  std::vector<Taps> taps_;
  std::vector<float> row_;
};

template <class T> void resize_levels(const View<const T>& levels, const View<T>& out) {
  check_view(levels, "levels");
  check_view(out, "out");
  check_target(levels.shape(), out.shape());
  if (out.strides() != dense_strides(out.shape())) {
    throw std::invalid_argument("out must be dense and row-major");
  }
  Linear<T>(levels, out.shape()).resize(levels.data(), 0, out.data());
}

} // namespace

PackedMask resize_nearest(const PackedMask& mask, const Dims& shape) {
  check_target(mask.shape(), shape);
  const Pieces& old = mask.pieces();
  auto pieces = std::make_shared<Pieces>();
  pieces->reset(shape, old.order());
  std::array<std::vector<Index>, 3> firsts;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    firsts[axis] = first_samplers(old.size()[axis], pieces->size()[axis]);
  }
  std::vector<Word> words;
  for (const Piece& piece : old.all()) {
    const Index column = stretch_word(piece, firsts[2], words);
    for (Index z = firsts[0][piece.z]; z < firsts[0][piece.z + 1]; ++z) {
      for (Index y = firsts[1][piece.y]; y < firsts[1][piece.y + 1]; ++y) {
        for (Index at = 0; at < std::ssize(words); ++at) {
          if (words[at] != 0) {
            pieces->add({words[at], piece.value, static_cast<std::int32_t>(z),
                         static_cast<std::int32_t>(y), static_cast<std::int32_t>(column + at)});
          }
        }
      }
    }
  }
  pieces->group();
  pieces->release_scratch();
  return PackedMask(std::move(pieces));
}

void resize_linear(const View<const std::uint8_t>& levels, const View<std::uint8_t>& out) {
  resize_levels(levels, out);
}
void resize_linear(const View<const std::uint16_t>& levels, const View<std::uint16_t>& out) {
  resize_levels(levels, out);
}
void resize_linear(const View<const float>& levels, const View<float>& out) {
  resize_levels(levels, out);
}

} // namespace maskgauge
