#include "arbitrary.hpp"

namespace plain {
namespace {

constexpr Index most_pixels = 3000;

/// Whether a pixel belongs to one stroke of the brush.
Bytes stroke(Choices& choices, const Bytes& frame) {
  const Index kind = choices.below(5);
  const Index size = 1 + choices.below(40);
  std::mt19937 random(static_cast<unsigned>(choices.below(256)));
  std::array<Index, 3> centre{};
  std::array<Index, 3> reach{};
  for (std::size_t axis = 0; axis < frame.shape.size(); ++axis) {
    centre[axis] = choices.below(frame.shape[axis] + 1);
    reach[axis] = choices.below(frame.shape[axis] / 2 + 1);
  }
  return drawn(frame.shape, [&](Index at) {
    bool in_box = true;
    Index squared = 0;
    Index slant = 0;
    for (std::size_t axis = 0; axis < frame.shape.size(); ++axis) {
      const Index gap = frame.coordinate(at, axis) - centre[axis];
      in_box = in_box && std::abs(gap) <= reach[axis];
      squared += gap * gap;
      slant += gap * (reach[axis] % 5 - 2);
    }
    const bool speck = static_cast<Index>(random()) % (size + 1) == 0;
    return std::array{in_box, squared <= size * size / 4, slant % (size + 1) == 0, speck,
                      speck && in_box}[kind];
  });
}

template <class T> Stored stored_as(const Bytes& image, const Layout& layout) {
  constexpr T padding = 77;
  const auto memory = std::make_shared<std::vector<T>>(layout.size, padding);
  for (Index at = 0; at < image.size(); ++at) {
    (*memory)[layout.offset(image, at)] = static_cast<T>(image[at]);
  }
  return {memory, mg::View(memory->data() + layout.first, image.shape, layout.strides)};
}

} // namespace

Index Choices::below(Index count) {
  if (rest_.empty()) {
    return 0;
  }
  const Index byte = rest_[0];
  rest_ = rest_.subspan(1);
  return byte % count;
}

mg::Dims any_shape(Choices& choices, std::size_t rank) {
  std::vector<Index> sides;
  Index room = most_pixels;
  while (sides.size() < rank) {
    const Index longest = choices.among({9, 40, 200});
    sides.push_back(choices.one_in(128) ? 0 : 1 + choices.below(std::min(longest, room)));
    room /= std::max<Index>(sides.back(), 1);
  }
  std::rotate(sides.begin(), sides.begin() + choices.below(std::ssize(sides)), sides.end());
  return mg::Dims(sides);
}

Bytes painted(Choices& choices, Bytes image, int top) {
  for (Index strokes = choices.below(5); strokes > 0; --strokes) {
    const Index value = choices.one_in(4) ? 0 : 1 + choices.below(top);
    const Bytes touched = stroke(choices, image);
    image = drawn(image.shape, [&](Index at) { return touched[at] ? value : image[at]; });
  }
  return image;
}

Layout::Layout(Choices& choices, const mg::Dims& shape) : strides(shape) {
  std::vector<std::size_t> order{2, 1, 0};
  order.erase(order.begin(), order.end() - std::ssize(shape));
  for (Index turns = choices.below(6); turns > 0; --turns) {
    std::next_permutation(order.begin(), order.end());
  }
  Index stride = choices.among({1, 1, 1, 3});
  for (const std::size_t axis : order) {
    const Index span = std::max<Index>(shape[axis] - 1, 0) * stride;
    const bool reversed = choices.one_in(5);
    strides[axis] = reversed ? -stride : stride;
    first += reversed ? span : 0;
    size += span;
    stride += span + choices.among({0, 0, 1, 13});
  }
}

Stored stored(Choices& choices, const Bytes& image) {
  const auto store = choices.among<Stored (*)(const Bytes&, const Layout&)>(
      {stored_as<std::uint8_t>, stored_as<std::int8_t>, stored_as<std::uint16_t>,
       stored_as<std::int32_t>, stored_as<std::int64_t>, stored_as<float>, stored_as<double>});
  return store(image, Layout(choices, image.shape));
}

} // namespace plain
