#include "families/laplace/kernels/laplace_regions.hpp"
#include "base/kernels/simd.hpp"
#include "families/laplace/pixel.hpp"

namespace maskgauge::detail {
namespace {

using namespace laplace;
using Words = xsimd::batch<Word>;

struct Neighbourhood {
  Words own;
  Words beyond[face_count];

  Neighbourhood(const Word* at, Index height)
      : own(Words::load_aligned(at)),
        beyond{own << 1 | Words::load_aligned(at - height) >> 63,
               own >> 1 | Words::load_aligned(at + height) << 63, Words::load_unaligned(at - 1),
               Words::load_unaligned(at + 1)} {}
};

void classify(const Planes& given) {
  const Planes planes = given; // A copy, which the stores cannot alias.
  for (Index at = 0; at < planes.words; at += Index{Words::size}) {
    const Neighbourhood reference(planes.reference + planes.height + at, planes.height);
    const Neighbourhood prediction(planes.prediction + planes.height + at, planes.height);
    const Neighbourhood frame(planes.frame + planes.height + at, planes.height);
    const Words wrong = reference.own ^ prediction.own;
    const auto differs = [&](std::size_t face) {
      return (reference.own ^ reference.beyond[face]) | (prediction.own ^ prediction.beyond[face]);
    };
    Words beside[2]{Words(0), Words(0)};
    Words lone = wrong;
    for (std::size_t face = 0; face < face_count; ++face) {
      beside[inner] |= reference.beyond[face] & prediction.beyond[face];
      beside[outer] |= frame.beyond[face] & ~(reference.beyond[face] | prediction.beyond[face]);
      lone &= differs(face);
    }
    (reference.own & prediction.own).store_aligned(planes.right[inner] + at);
    (frame.own & ~(reference.own | prediction.own)).store_aligned(planes.right[outer] + at);
    (wrong & ~differs(north)).store_aligned(planes.joined_north + at);
    for (Id side = inner; side <= outer; ++side) {
      beside[side].store_aligned(planes.beside[side] + at);
      (lone & ~beside[side]).store_aligned(planes.cut_off[side] + at);
    }
    const Words unsettled = wrong & (~lone | (beside[inner] & beside[outer]));
    (unsettled & prediction.own).store_aligned(planes.wrong[0] + at);
    (unsettled & reference.own).store_aligned(planes.wrong[1] + at);
  }
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(laplace::RegionKernels, classify)

} // namespace maskgauge::detail
