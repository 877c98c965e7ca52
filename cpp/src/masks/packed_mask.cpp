#include <maskgauge/packed_mask.hpp>

#include "base/kernels/dispatch.hpp"
#include "masks/read.hpp"
#include "masks/recycled_pieces.hpp"

#include <bit>
#include <utility>

namespace maskgauge {
using namespace detail;

namespace {

std::shared_ptr<const Pieces> read_pieces(const AnyView& mask) {
  check_view(mask, "mask");
  // Growing in fresh memory would cost more in page faults than the reading does.
  constexpr std::size_t most_kept = 1 << 18;
  thread_local Pieces scratch;
  Reader().read_labels(mask, "mask", Grid(mask.shape, {}), scratch);
  auto pieces = std::make_shared<Pieces>();
  if (scratch.all().size() > most_kept) {
    std::swap(*pieces, scratch);
  } else {
    pieces->reset(scratch.shape(), scratch.order());
    pieces->assign_grouped(scratch.all());
  }
  pieces->release_scratch();
  return pieces;
}

Grid stored_grid(const Pieces& pieces) { return {pieces.shape(), {}, pieces.order()}; }

/// Adds the pixels that `pieces` lacks, under `value`.
void add_zeros(const Pieces& pieces, Label value, Pieces& out) {
  Bitmap zeros;
  const Label zero = 0;
  Reader().paint_equal(pieces, {&zero, 1}, stored_grid(pieces), zeros);
  const Box& box = zeros.box();
  for (Index z = box.begin[0]; z < box.end[0]; ++z) {
    for (Index y = box.begin[1]; y < box.end[1]; ++y) {
      for (Index column = box.first_column(); column < box.end_column(); ++column) {
        if (const Word bits = *zeros.bits().at(z, y, column); bits != 0) {
          out.add({bits, value, static_cast<std::int32_t>(z), static_cast<std::int32_t>(y),
                   static_cast<std::int32_t>(column)});
        }
      }
    }
  }
}

template <class T> void paint_dense(const Pieces& pieces, const View<T>& out) {
  check_view(out, "out");
  check_same_shape(out.shape(), "out", pieces.shape(), "the mask");
  for (const Label value : pieces.values()) {
    if (!std::in_range<T>(value)) {
      throw std::invalid_argument("the value " + std::to_string(value) + " does not fit the type");
    }
  }
  const Point size = pieces.size();
  const Point stride = arranged(out.strides(), Index{0}, pieces.order());
  const auto fill = [&](Index z, Index y, Index x, Index count, T value) {
    T* first = out.data() + z * stride[0] + y * stride[1] + x * stride[2];
    if (stride[2] == 1) {
      std::fill_n(first, count, value);
      return;
    }
    for (Index index = 0; index < count; ++index) {
      first[index * stride[2]] = value;
    }
  };
  for (Index z = 0; z < size[0]; ++z) {
    for (Index y = 0; y < size[1]; ++y) {
      fill(z, y, 0, size[2], 0);
    }
  }
  for (const Piece& piece : pieces.all()) {
    for (Word bits = piece.bits; bits != 0;) {
      const int begin = std::countr_zero(bits);
      fill(piece.z, piece.y, piece.column * word_bits + begin, std::countr_one(bits >> begin),
           static_cast<T>(piece.value));
      bits &= bits + (Word{1} << begin); // The carry clears the lowest run.
    }
  }
}

/// The pieces of all `parts`, each moved to its first slice. They are added value by value, so that
/// they need no sorting.
PackedMask merged(std::span<const PackedMask> parts, const Dims& shape, const Axes& order,
                  std::span<const Index> first_slices) {
  std::vector<std::pair<Label, std::size_t>> groups;
  std::size_t count = 0;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (parts[part].pieces().order() != order) {
      throw std::invalid_argument("the masks were read from views with other orders of axes");
    }
    count += parts[part].pieces().all().size();
    for (const Label value : parts[part].values()) {
      groups.emplace_back(value, part);
    }
  }
  std::ranges::sort(groups);
  auto whole = std::make_shared<Pieces>();
  whole->reset(shape, order);
  whole->reserve(count);
  for (const auto& [value, part] : groups) {
    for (Piece piece : parts[part].pieces().of(value)) {
      piece.z += static_cast<std::int32_t>(first_slices[part]);
      whole->add(piece);
    }
  }
  whole->group();
  return PackedMask(std::move(whole));
}

} // namespace

PackedMask::PackedMask(const AnyView& mask) : pieces_(read_pieces(mask)) {}
PackedMask::PackedMask(std::shared_ptr<const Pieces> pieces) : pieces_(std::move(pieces)) {}

const Dims& PackedMask::shape() const { return pieces_->shape(); }
std::span<const Label> PackedMask::values() const { return pieces_->values(); }

Index PackedMask::area(Label value) const {
  Bitmap pixels; // Pieces of one value may overlap, so they cannot be counted one by one.
  Reader().paint(*pieces_, value, stored_grid(*pieces_), pixels);
  return pixels.count();
}

PackedMask PackedMask::relabeled(std::span<const std::pair<Label, Label>> mapping) const {
  std::size_t count = 0;
  for (const auto& [from, to] : mapping) {
    count += to != 0 ? pieces_->of(from).size() : 0;
  }
  auto renamed = recycled_pieces(shape(), pieces_->order(), count);
  for (const auto& [from, to] : mapping) {
    if (to != 0 && from == 0) {
      add_zeros(*pieces_, to, *renamed);
    } else if (to != 0) {
      renamed->add(pieces_->of(from), to);
    }
  }
  renamed->group();
  renamed->release_scratch();
  return PackedMask(std::move(renamed));
}

void PackedMask::unpack(const View<Label>& out) const { paint_dense(*pieces_, out); }
void PackedMask::unpack(const View<std::int32_t>& out) const { paint_dense(*pieces_, out); }
void PackedMask::unpack(const View<std::uint16_t>& out) const { paint_dense(*pieces_, out); }
void PackedMask::unpack(const View<std::uint8_t>& out) const { paint_dense(*pieces_, out); }

PackedMask PackedMask::concatenated(std::span<const PackedMask> slabs) {
  if (slabs.empty() || slabs[0].shape().size() != 3) {
    throw std::invalid_argument("slabs must be one or more volumes");
  }
  Dims shape = slabs[0].shape();
  std::vector<Index> first_slices{0};
  for (const PackedMask& slab : slabs) {
    shape[0] = slab.shape()[0];
    check_same_shape(slab.shape(), "a slab", shape, "the first");
    first_slices.push_back(first_slices.back() + shape[0]);
  }
  shape[0] = first_slices.back();
  check_shape(shape, "the slabs");
  return merged(slabs, shape, natural_axes, first_slices);
}

PackedMask PackedMask::united(std::span<const PackedMask> layers) {
  if (layers.empty()) {
    throw std::invalid_argument("layers must be one or more masks");
  }
  for (const PackedMask& layer : layers) {
    check_same_shape(layer.shape(), "a layer", layers[0].shape(), "the first");
  }
  return merged(layers, layers[0].shape(), layers[0].pieces().order(),
                std::vector<Index>(layers.size()));
}

MaskBuilder::MaskBuilder(const Dims& shape, Order order) : pieces_(std::make_shared<Pieces>()) {
  check_shape(shape, "shape");
  Axes axes = natural_axes;
  if (order == Order::column_major) {
    std::reverse(axes.end() - static_cast<std::ptrdiff_t>(shape.size()), axes.end());
  }
  pieces_->reset(shape, axes);
}

void MaskBuilder::add_line(Index line, std::span<const std::uint8_t> pixels) {
  const Point size = pieces_->size();
  if (line < 0 || line >= size[0] * size[1] || std::ssize(pixels) != size[2]) {
    throw std::invalid_argument("line " + std::to_string(line) + " of " +
                                std::to_string(pixels.size()) + " pixels does not fit the shape " +
                                text(pieces_->shape()));
  }
  constexpr Index part = 1024;
  std::array<Piece, part> found; // NOLINT(cppcoreguidelines-pro-type-member-init): hot path
  const Index z = size[0] == 1 ? 0 : line / size[1];
  const Index y = line - z * size[1];
  for (Index x = 0; x < size[2]; x += part) {
    const Index length = std::min(part, size[2] - x);
    const Lines lines{std::as_bytes(pixels).data() + x, 0, length, 1, all_bits, z, y, y + 1};
    Piece* last = kernels<ReadKernels>().split(lines, {}, found.data());
    for (Piece& piece : std::span(found.data(), x == 0 ? found.data() : last)) {
      piece.column += static_cast<std::int32_t>(x / word_bits);
    }
    pieces_->add(found.data(), last);
  }
}

void MaskBuilder::add_run(Index start, Index length, Label value) {
  const Point size = pieces_->size();
  const Index pixels = Box{{}, size}.volume();
  if (start < 0 || length < 0 || start > pixels || length > pixels - start) {
    throw std::invalid_argument("a run of " + std::to_string(length) + " pixels from " +
                                std::to_string(start) + " does not fit the shape " +
                                text(pieces_->shape()));
  }
  if (length == 0 || value == 0) {
    return;
  }
  for (Index line = start / size[2]; line * size[2] < start + length; ++line) {
    const Index x = start - line * size[2];
    const Box run{{0, 0, std::max<Index>(x, 0)}, {1, 1, std::min(x + length, size[2])}};
    for (Index column = run.first_column(); column < run.end_column(); ++column) {
      pieces_->add({run.column_bits(column), value, static_cast<std::int32_t>(line / size[1]),
                    static_cast<std::int32_t>(line % size[1]), static_cast<std::int32_t>(column)});
    }
  }
}

PackedMask MaskBuilder::finish() && {
  pieces_->group();
  pieces_->release_scratch();
  return PackedMask(std::move(pieces_));
}

} // namespace maskgauge
