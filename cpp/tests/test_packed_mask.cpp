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

TEST(levels_are_cut_at_any_width) {
  for (const Index width : {1, 63, 64, 131}) {
    const Bytes levels = drawn(mg::Dims{5, width}, [](Index at) { return at * 37 % 256; });
    const mg::View<const std::uint8_t> view(levels.pixels.data(), levels.shape);
    CHECK(unpacked(mg::cut_at(view, 148, 9)) ==
          drawn(levels.shape, [&](Index at) { return levels[at] >= 148 ? 9 : 0; }));
  }
}

TEST(a_mask_that_is_held_keeps_its_memory) {
  const mg::PackedMask mask(labels.view());
  std::vector<mg::PackedMask> held;
  for (mg::Label value = 1; value <= 2000; ++value) {
    const mg::PackedMask renamed = mask.relabeled(std::array{std::pair{mg::Label{2}, value}});
    if (value % 7 == 0) {
      held.push_back(renamed);
    }
  }
  for (std::size_t index = 0; index < held.size(); ++index) {
    CHECK(held[index].area(7 * static_cast<mg::Label>(index + 1)) == mask.area(2));
  }
}

TEST(slabs_and_layers_join) {
  const Bytes slab = drawn(mg::Dims{2, 3, 70}, [](Index at) { return at % 3; });
  const mg::PackedMask mask(slab.view());
  CHECK(unpacked(mg::PackedMask::concatenated(std::array{mask, mask})) ==
        drawn(mg::Dims{4, 3, 70}, [](Index at) { return at % 3; }));
  const std::array<std::pair<mg::Label, mg::Label>, 1> renaming{{{2, 300}}};
  const auto layers = mg::PackedMask::united(std::array{mask, mask.relabeled(renaming)});
  CHECK(layers.area(2) == 140 && layers.area(300) == 140);
  CHECK_REFUSED("does not fit", layers.unpack(Bytes(slab).out()));
  CHECK_REFUSED("a layer", mg::PackedMask::united(std::array{mask, mg::PackedMask(labels.view())}));
}

TEST(a_png_becomes_a_mask) {
  // The box below, as Pillow writes it.
  std::vector<std::uint8_t> file{
      137, 80,  78,  71,  13,  10, 26, 10, 0,   0,   0,   13,  73, 72,  68, 82,  0,   0,  0,
      40,  0,   0,   0,   30,  8,  0,  0,  0,   0,   123, 182, 3,  1,   0,  0,   0,   34, 73,
      68,  65,  84,  120, 156, 99, 96, 24, 5,   131, 19,  48,  34, 145, 88, 192, 127, 56, 139,
      137, 88,  19,  153, 70,  21, 82, 37, 120, 70,  193, 96,  5,  0,   72, 134, 1,   20, 144,
      193, 155, 185, 0,   0,   0,  0,  73, 69,  78,  68,  174, 66, 96,  130};
  mg::PngDecoder decoder;
  const auto png = decoder.decode(file);
  CHECK(png && png->has_zero && !png->is_colour && png->depth == 8 && png->palette.empty());
  CHECK(unpacked(png->mask) == box(10, 20, 5, 30));
  file[50] ^= 1;
  CHECK_REFUSED("checksum", decoder.decode(file));
}
