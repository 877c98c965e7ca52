#include "tracking/footage/layer.hpp"

#include "base/kernels/dispatch.hpp"
#include "contrast/kernels/pixels.hpp"

#include <cmath>
#include <cstring>

namespace maskgauge::detail {
namespace {

/// The side of a square frame that has as many pixels as a coarse grid should.
constexpr double coarse_side = 320;

/// The mean of each square of `outs`. add_row(y, sums) adds a row of the squares' pixels to `sums`,
/// where each pixel has `channels` numbers, one for each out.
template <class Sum, Index channels, class AddRow>
void average(const CoarseGrid& grid, Layer* outs, AddRow add_row) {
  const Box& box = outs[0].box();
  const Box pixels = grid.pixels_of(box);
  const Index width = pixels.length(2);
  const Index factor = grid.factor;
  std::vector<Sum> columns(static_cast<std::size_t>(width * channels));
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    std::ranges::fill(columns, 0);
    const Index rows = std::min(factor, pixels.end[1] - y * factor);
    for (Index row = 0; row < rows; ++row) {
      add_row(y * factor + row, columns.data());
    }
    const auto add_up = [&](Index channel, Index begin, Index end, auto count) {
      float* __restrict mean = &outs[channel].at(y, box.begin[2]);
      const auto size = static_cast<float>(rows * count);
      for (Index square = begin; square < end; ++square) {
        const Sum* column =
            columns.data() + (begin * factor + (square - begin) * count) * channels + channel;
        Sum sum = column[0];
        for (Index x = 1; x < count; ++x) {
          sum += column[x * channels];
        }
        mean[square] = static_cast<float>(sum) / size;
      }
    };
    // With a constant count the loop turns into vector code.
    const Index whole = width / factor;
    for (Index channel = 0; channel < channels; ++channel) {
      factor == 1   ? add_up(channel, 0, whole, std::integral_constant<Index, 1>{})
      : factor == 2 ? add_up(channel, 0, whole, std::integral_constant<Index, 2>{})
                    : add_up(channel, 0, whole, factor);
      add_up(channel, whole, box.length(2), width % factor);
    }
  }
}

/// For an image whose rows hold nothing but `channels` values of the type Value for each pixel.
template <class Value, class Sum, Index channels>
bool average_dense(const CoarseGrid& grid, const AnyView& image, std::span<Layer> outs) {
  constexpr Index size = sizeof(Value);
  if (image.type != ElementType::of<Value>() || std::ssize(outs) != channels ||
      image.byte_strides[1] != channels * size || (channels > 1 && image.byte_strides[2] != size)) {
    return false;
  }
  const Index length = grid.pixels.end[2] * channels;
  average<Sum, channels>(grid, outs.data(), [&](Index y, Sum* __restrict sums) {
    const std::byte* row = image.data + y * image.byte_strides[0];
    for (Index index = 0; index < length; ++index) {
      Value value{};
      std::memcpy(&value, row + index * size, size);
      sums[index] += value;
    }
  });
  return true;
}

/// The two squares between whose centres a pixel lies, along one axis.
struct Between {
  Between(Index pixel, Index factor, Index begin, Index end) {
    const double place = std::clamp((static_cast<double>(pixel) + 0.5) / factor - 0.5,
                                    static_cast<double>(begin), static_cast<double>(end - 1));
    first = static_cast<Index>(place);
    share = static_cast<float>(place - static_cast<double>(first));
  }
  Index first = 0;
  float share = 0; ///< of the second
};

} // namespace

Layer Layer::within(const Box& box) const {
  Layer other(box, beyond());
  const Box both = box & box_;
  for (Index y = both.begin[1]; y < both.end[1]; ++y) {
    std::copy_n(&at(y, both.begin[2]), both.length(2), &other.at(y, both.begin[2]));
  }
  return other;
}

CoarseGrid::CoarseGrid(const Dims& shape) : pixels{{}, {1, shape[0], shape[1]}} {
  const double side = std::sqrt(static_cast<double>(pixels.volume()));
  factor = std::max(Index{1}, static_cast<Index>(std::ceil(side / coarse_side - 0.5)));
  frame = covering(pixels);
}

Box CoarseGrid::covering(const Box& box) const {
  return box.empty() ? Box{}
                     : Box{{0, box.begin[1] / factor, box.begin[2] / factor},
                           {1, (box.end[1] - 1) / factor + 1, (box.end[2] - 1) / factor + 1}};
}

Box CoarseGrid::pixels_of(const Box& squares) const {
  return Box{{0, squares.begin[1] * factor, squares.begin[2] * factor},
             {1, squares.end[1] * factor, squares.end[2] * factor}} &
         pixels;
}

Layer CoarseGrid::reduce(const Layer& fine) const {
  Layer out(covering(fine.box()), fine.beyond());
  const Box box = pixels_of(out.box());
  const Layer whole = fine.within(box);
  average<float, 1>(*this, &out, [&](Index y, float* sums) {
    const float* row = &whole.at(y, box.begin[2]);
    std::transform(row, row + box.length(2), sums, sums, std::plus{});
  });
  return out;
}

std::vector<Layer> CoarseGrid::reduce(const AnyView& image, Index channels) const {
  std::vector<Layer> outs(static_cast<std::size_t>(channels));
  std::ranges::generate(outs, [&] { return Layer(frame); });
  // The usual frame and the usual flow.
  if (average_dense<std::uint8_t, std::int32_t, 3>(*this, image, outs) ||
      average_dense<float, double, 2>(*this, image, outs)) {
    return outs;
  }
  std::vector<double> row(static_cast<std::size_t>(pixels_of(frame).length(2)));
  const std::byte* first = image.data;
  for (Layer& out : outs) {
    average<double, 1>(*this, &out, [&](Index y, double* sums) {
      kernels<PixelKernels>().widen(image.type, first + y * image.byte_strides[0],
                                    image.byte_strides[1], std::ssize(row), row.data());
      std::transform(row.begin(), row.end(), sums, sums, std::plus{});
    });
    first += channels > 1 ? image.byte_strides[2] : 0;
  }
  return outs;
}

void CoarseGrid::add_enlarged(const Layer& coarse, const Plane& fine) const {
  const Box& box = coarse.box();
  const Index left = fine.box.begin[2];
  std::vector<Between> columns;
  columns.reserve(static_cast<std::size_t>(fine.box.length(2)));
  for (Index x = left; x < fine.box.end[2]; ++x) {
    columns.emplace_back(x, factor, box.begin[2], box.end[2]);
  }
  const auto widen = [&](Index y, std::vector<float>& out) {
    out.resize(columns.size());
    std::ranges::transform(columns, out.begin(), [&](const Between& column) {
      const float* pair = &coarse.at(y, column.first);
      return pair[0] + column.share * (pair[1] - pair[0]);
    });
  };
  std::vector<float> above;
  std::vector<float> below;
  Index widened = box.begin[1] - 1;
  widen(box.begin[1], below);
  for (Index y = fine.box.begin[1]; y < fine.box.end[1]; ++y) {
    const Between row(y, factor, box.begin[1], box.end[1]);
    for (; widened < row.first; ++widened) {
      above.swap(below);
      widen(widened + 2, below);
    }
    float* out = fine.at(y, left);
    for (std::size_t x = 0; x < columns.size(); ++x) {
      out[x] += above[x] + row.share * (below[x] - above[x]);
    }
  }
}

} // namespace maskgauge::detail
