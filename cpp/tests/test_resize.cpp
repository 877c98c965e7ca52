#include "check.hpp"
#include "image.hpp"

#include <maskgauge/crop.hpp>
#include <maskgauge/outlines.hpp>
#include <maskgauge/resize.hpp>

TEST(nearest_resizing_samples_at_pixel_centres) {
  const Bytes labels = halved(speckled(disc({37, 131}, 18, 60, 17), 40));
  for (const mg::Dims& shape : {mg::Dims{37, 131}, mg::Dims{100, 333}, mg::Dims{9, 20}}) {
    Image<mg::Label> resized(shape, -1);
    mg::resize_nearest(mg::PackedMask(labels.view()), shape).unpack(resized.out());
    CHECK(drawn(shape, [&](Index at) { return resized[at]; }) == drawn(shape, [&](Index at) {
            const Index y = (2 * (at / shape[1]) + 1) * 37 / (2 * shape[0]);
            return labels[y * 131 + (2 * (at % shape[1]) + 1) * 131 / (2 * shape[1])];
          }));
  }
  CHECK_REFUSED("cannot resize", mg::resize_nearest(mg::PackedMask(labels.view()), {5}));
}

TEST(linear_resizing_holds_the_border) {
  const std::array<std::uint8_t, 4> levels{0, 100, 100, 200};
  std::array<std::uint8_t, 12> out{};
  mg::resize_linear({levels.data(), {2, 2}}, {out.data(), {3, 4}});
  CHECK(out == std::array<std::uint8_t, 12>{0, 25, 75, 100, 50, 75, 125, 150, 100, 125, 175, 200});
}

TEST(cropping_keeps_the_pixels_of_a_box) {
  const Bytes labels = halved(speckled(disc({37, 231}, 18, 60, 17), 40));
  const mg::Dims shape{20, 170};
  Image<mg::Label> part(shape, -1);
  mg::crop(mg::PackedMask(labels.view()), {{5, 50}, {25, 220}}).unpack(part.out());
  CHECK(drawn(shape, [&](Index at) { return part[at]; }) ==
        drawn(shape, [&](Index at) { return labels[(5 + at / 170) * 231 + 50 + at % 170]; }));
  const mg::PackedMask mask(box(10, 12, 3, 8).view());
  const auto bounds = mg::bounds_of(mask);
  CHECK(bounds && bounds->begin == mg::Dims{10, 3} && bounds->end == mg::Dims{12, 8});
  CHECK_REFUSED("does not lie", mg::crop(mask, {{0, 0}, {31, 40}}));
}

TEST(outlines_follow_their_description) {
  const mg::PackedMask reference(box(10, 12, 3, 8).view());
  const mg::PackedMask prediction(box(10, 11, 4, 10).view());
  const auto slices = mg::outlines(reference, prediction, reference.values());
  CHECK(slices.size() == 1 && slices[0].ignored.empty());
  CHECK(slices[0].reference == std::string{2, 10, 2, 1, 3, 5, 1, 0, 0});
  CHECK(slices[0].found == 4 && slices[0].added == 2 && slices[0].missed == 6);
}
