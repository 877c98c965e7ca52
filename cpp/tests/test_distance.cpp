#include "check.hpp"
#include "image.hpp"

TEST(distances_from_one_zero_are_exact_in_large_frames) {
  for (const mg::Dims& shape :
       {mg::Dims{65536, 2}, {2, 65536}, {40, 5000}, {700, 300}, {70000}, {40, 50, 70}}) {
    Bytes mask(shape, 1);
    const Index zero = mask.size() / 7;
    mask[zero] = 0;
    Image<float> distance(shape);
    mg::edt(mask.view(), distance.out());
    for (Index at = 0; at < mask.size(); at += 3) {
      double squared = 0;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        squared += std::pow(mask.coordinate(at, axis) - mask.coordinate(zero, axis), 2);
      }
      CHECK_NEAR(distance[at], std::sqrt(squared), 1e-6);
    }
  }
}

TEST(a_mask_without_a_zero_is_infinitely_deep) {
  Image<float> distance({3, 3});
  mg::edt(Bytes({3, 3}, 1).view(), distance.out());
  CHECK(distance == Image<float>({3, 3}, INFINITY));
}

TEST(a_transform_may_overwrite_its_mask) {
  const Bytes mask = disc({70, 90}, 30, 40, 25);
  Image<float> expected(mask.shape);
  mg::signed_distance(mask.view(), expected.out());
  auto both = drawn<float>(mask.shape, [&](Index at) { return mask[at]; });
  mg::signed_distance(both.view(), both.out());
  CHECK(both == expected);
}
