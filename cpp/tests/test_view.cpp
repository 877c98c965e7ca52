#include "check.hpp"
#include "image.hpp"

TEST(a_window_of_a_padded_buffer_scores_as_its_copy) {
  const Bytes buffer = speckled(disc({80, 128}, 40, 50, 25), 50);
  const mg::View window(&buffer[7 * 128 + 3], {65, 63}, {128, 1});
  const Bytes copy =
      drawn({65, 63}, [&](Index at) { return window.data()[at / 63 * 128 + at % 63]; });
  const Bytes other = disc(copy.shape, 30, 44, 24);
  CHECK(same_bits(all_scores(window, other.view()), all_scores(copy.view(), other.view())));
}

TEST(a_broadcast_row_scores_as_its_copy) {
  const Bytes copy = box(0, 30, 5, 22);
  const mg::View row(copy.pixels.data(), copy.shape, {0, 1});
  const Bytes other = box(3, 25, 6, 20);
  CHECK(same_bits(all_scores(row, other.view()), all_scores(copy.view(), other.view())));
}

TEST(element_types_known_at_run_time_score_as_bytes) {
  const Bytes mask = box(4, 20, 5, 22);
  const Bytes other = box(3, 25, 6, 20);
  const auto halves = drawn<std::uint16_t>(mask.shape, [&](Index at) { return mask[at] * 0x3c00; });
  const mg::AnyView as_half(halves.pixels.data(), {mg::NumberKind::floating, 2}, mask.shape,
                            {80, 2});
  const mg::AnyView as_bool(other.pixels.data(), mg::ElementType::of<bool>(), mask.shape, {40, 1});
  CHECK(same_bits(all_scores(as_half, as_bool), all_scores(mask.view(), other.view())));
}

TEST(bad_views_are_refused) {
  const Bytes mask = box(4, 20, 5, 22);
  const std::uint8_t* data = mask.pixels.data();
  const auto score = [&](const mg::AnyView& view) { return mg::score(view, mask.view()); };
  CHECK_REFUSED("null pointer", score(mg::View<const float>(nullptr, {30, 40})));
  CHECK_REFUSED("1 strides", score(mg::View(data, {30, 40}, {1})));
  CHECK_REFUSED("(-30, 40)", score(mg::View(data, {-30, 40})));
  CHECK_REFUSED("(40, 30)", score(mg::View(data, {40, 30})));
  CHECK_REFUSED("1 to 3 axes", score(mg::View(data, {})));
  CHECK_REFUSED("4 axes", score(mg::View(data, {1, 1, 30, 40})));
  CHECK_REFUSED("3 bytes", score({data, {mg::NumberKind::signed_integer, 3}, {30, 40}, {0, 0}}));
  Image<float> small({30, 39});
  CHECK_REFUSED("out has the shape", mg::edt(mask.view(), small.out()));
}

TEST(an_image_past_the_limit_is_refused_unread) {
  const std::uint8_t pixel = 1;
  for (const mg::Dims& shape : {mg::Dims{65536, 32768}, {Index{1} << 40, Index{1} << 40}}) {
    const mg::View huge(&pixel, shape);
    CHECK_REFUSED("limit", mg::score(huge, huge));
    CHECK_REFUSED("limit", mg::PackedMask(huge));
    CHECK_REFUSED("limit", mg::edt(huge, mg::View<float>(nullptr, shape)));
    CHECK_REFUSED("limit", mg::bhattacharyya(huge, huge));
  }
}
