// Packed masks, and the decoders that make them.
#include "check.hpp"
#include "image.hpp"

namespace {

const Bytes labels = halved(speckled(disc({37, 131}, 18, 60, 17), 40));

Bytes unpacked(const mg::PackedMask& mask) {
  Image<mg::Label> dense(mask.shape(), -1);
  mask.unpack(dense.out());
  return drawn(mask.shape(), [&](Index at) { return dense[at]; });
}

} // namespace

TEST(packing_keeps_every_label) {
  const mg::PackedMask mask(labels.view());
  CHECK(unpacked(mask) == labels && mask.values().size() == 2);
  CHECK(mask.area(2) == std::ranges::count(labels.pixels, 2));
  const std::array<std::pair<mg::Label, mg::Label>, 1> renaming{{{2, 7}}};
  CHECK(unpacked(mask.relabeled(renaming)) ==
        drawn(labels.shape, [](Index at) { return labels[at] == 2 ? 7 : 0; }));
  CHECK_REFUSED("whole numbers", mg::PackedMask(Image<float>({2, 2}, 0.5).view()));
}

TEST(a_builder_takes_lines_and_runs) {
  mg::MaskBuilder builder({30, 40});
  const Bytes expected = box(10, 20, 0, 40);
  builder.add_line(10, std::span(expected.pixels).subspan(400, 40));
  builder.add_run(440, 360, 1);
  CHECK_REFUSED("does not fit", builder.add_run(1190, 11, 1));
  CHECK_REFUSED("does not fit", builder.add_line(30, std::span(expected.pixels).first(40)));
  CHECK(unpacked(std::move(builder).finish()) == expected);
}

TEST(run_lengths_go_down_the_columns) {
  std::vector<mg::RleObject> objects{{.label = 4, .counts = mg::parse_rle_counts("132")}};
  CHECK(unpacked(mg::decode_rle(2, 3, objects)).pixels ==
        std::vector<std::uint8_t>{0, 4, 0, 4, 4, 0});
  objects[0].counts.push_back(1);
  CHECK_REFUSED("add up", mg::decode_rle(2, 3, objects));
}

TEST(png_rows_may_come_in_pieces_of_any_size) {
  const Index width = labels.shape[1];
  std::vector<std::uint8_t> stream;
  for (Index at = 0; at < labels.size(); ++at) {
    const Index filter = at / width % 3; // None, the pixel to the left, or the one above.
    if (at % width == 0) {
      stream.push_back(static_cast<std::uint8_t>(filter));
    }
    const Index before = filter == 0 ? -1 : labels.neighbour(at, filter == 1 ? 1 : 0, -1);
    stream.push_back(static_cast<std::uint8_t>(labels[at] - (before < 0 ? 0 : labels[before])));
  }
  for (const std::size_t piece : {1, 100, 10000}) {
    mg::PngRows rows({.height = labels.shape[0], .width = width});
    for (std::size_t start = 0; start < stream.size(); start += piece) {
      rows.feed(std::span(stream).subspan(start, std::min(piece, stream.size() - start)));
    }
    CHECK(rows.remaining() == 0 && unpacked(std::move(rows).finish()) == labels);
  }
}
