#include "scoring/tally.hpp"

#include "base/kernels/dispatch.hpp"
#include "overlap/kernels/byte_counts.hpp"

#include <utility>

namespace maskgauge::detail {

std::pair<AnyView, AnyView> in_reading_order(const AnyView& reference, const AnyView& prediction) {
  const Axes order = memory_order(reference.shape, reference.byte_strides);
  const Point size = arranged(reference.shape, Index{1}, order);
  const Point one = arranged(reference.byte_strides, Index{0}, order);
  const Point other = arranged(prediction.byte_strides, Index{0}, order);
  constexpr Index short_row = 128;
  const bool joined = size[0] > 1 && size[2] < short_row && size[1] * size[2] <= max_side &&
                      one[1] == size[2] * one[2] && other[1] == size[2] * other[2];
  const auto reshaped = [&](const AnyView& view, const Point& stride) {
    return joined
               ? AnyView(view.data, view.type, {size[0], size[1] * size[2]}, {stride[0], stride[2]})
               : AnyView(view.data, view.type, Dims(size), Dims(stride));
  };
  return {reshaped(reference, one), reshaped(prediction, other)};
}

bool is_speckle_of_few_labels(const AnyView& mask) {
  constexpr Index sampled = 256;
  constexpr std::uint32_t few = 64;
  const Point size = arranged(mask.shape, Index{1});
  const Point stride = arranged(mask.byte_strides, Index{0});
  const Index length = std::min(size[2], sampled);
  if (Box{{}, size}.volume() < sampled * sampled) {
    return false;
  }
  std::array<SmallLabel, sampled> row{};
  const std::byte* middle = mask.data + size[0] / 2 * stride[0] + size[1] / 2 * stride[1];
  const std::uint32_t any =
      kernels<TallyKernels>().narrow(middle, stride[2], length, mask.type, row.data());
  return any < few && 2 * (std::unique(row.begin(), row.begin() + length) - row.begin()) > length;
}

bool Tally::count_binary(const AnyView& reference, const AnyView& prediction) {
  const Point size = arranged(reference.shape, Index{1});
  const auto is_dense = [&](const AnyView& view) {
    const Point stride = arranged(view.byte_strides, Index{0});
    return view.type.bytes == 1 && stride[2] == 1 && (size[1] == 1 || stride[1] == size[2]) &&
           (size[0] == 1 || stride[0] == size[1] * size[2]);
  };
  if (!is_dense(reference) || !is_dense(prediction)) {
    return false;
  }
  const Index pixels = Box{{}, size}.volume();
  ByteCount count;
  kernels<ByteCountKernels>().add(reference.data, prediction.data, pixels, count);
  for (std::size_t side = 0; side < 2; ++side) {
    if (count.greatest[side] != 0 && count.least[side] + 1 != count.greatest[side]) {
      return false;
    }
  }
  const auto narrow = [](Index number) { return static_cast<std::uint32_t>(number); };
  const Index missed = count.zeros[1] - count.common_zeros;
  counts_.assign(2, {});
  counts_[1].in_reference = {narrow(missed), narrow(pixels - count.zeros[0] - missed)};
  counts_[1].in_prediction = narrow(pixels - count.zeros[1]);
  scored_ = pixels;
  return true;
}

bool Tally::count(const AnyView& reference, const AnyView& prediction,
                  std::span<const Label> ignore) {
  constexpr Index capacity = 4096;
  constexpr Index lane = capacity + 2 * word_bits;
  const auto& kernel = kernels<TallyKernels>();
  std::fill_n(staged_.reserve(2 * lane), 2 * lane, 0);
  SmallLabel* one = staged_.data() + word_bits;
  SmallLabel* other = one + lane;
  counts_.assign(1, {});
  Index staged = 0;
  Index ignored = 0;
  std::uint32_t any = 0;
  const auto flush = [&] {
    for (const Label value : ignore) {
      if (std::in_range<SmallLabel>(value)) {
        ignored += kernel.erase(one, other, staged, static_cast<SmallLabel>(value));
      }
    }
    counts_.resize(any + 1);
    kernel.add(one, other, std::exchange(staged, 0), counts_.data());
  };

  const Point size = arranged(reference.shape, Index{1});
  for (Index row = 0; row < size[0] * size[1]; ++row) {
    const Index z = size[0] == 1 ? 0 : row / size[1];
    for (Index x = 0; x < size[2];) {
      const Index length = std::min(size[2] - x, capacity - staged);
      for (const auto& [view, out] : {std::pair(&reference, one), std::pair(&prediction, other)}) {
        const Point stride = arranged(view->byte_strides, Index{0});
        any |= kernel.narrow(view->data + z * stride[0] + (row - z * size[1]) * stride[1] +
                                 x * stride[2],
                             stride[2], length, view->type, out + staged);
      }
      if (!std::in_range<SmallLabel>(any)) {
        return false;
      }
      x += length;
      staged += length;
      if (staged == capacity) {
        flush();
      }
    }
  }
  flush();

  // Ignored pixels were counted as background in both masks.
  counts_[0].in_reference[1] -= static_cast<std::uint32_t>(ignored);
  counts_[0].in_prediction -= static_cast<std::uint32_t>(ignored);
  scored_ = Box{{}, size}.volume() - ignored;
  labels_.clear();
  for (Label label = 1; label < std::ssize(counts_); ++label) {
    if (of(label).tn != scored_) {
      labels_.push_back(label);
    }
  }
  return true;
}

Counts Tally::of(Label label) const {
  if (label < 0 || label >= std::ssize(counts_)) {
    return of_no_object();
  }
  const LabelCount& count = counts_[static_cast<std::size_t>(label)];
  const Index tp = count.in_reference[1];
  const Index fn = count.in_reference[0];
  const Index fp = count.in_prediction - tp;
  return {.tp = tp, .fp = fp, .fn = fn, .tn = scored_ - tp - fp - fn};
}

} // namespace maskgauge::detail
