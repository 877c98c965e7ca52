#include "families/perceptual/errors.hpp"

#include "base/kernels/dispatch.hpp"
#include "families/perceptual/kernels/perceptual.hpp"

namespace maskgauge::detail {
namespace {

constexpr float half_pixel = 0.5;

struct ErrorScratch {
  Bitmap added;
  Bitmap missed;
  Bitmap found;
  Buffer<float> distances;
  Buffer<float> to_found;
};

/// Writes the missed pixels' depths, and sets the sums of depths.
void find_depths(Pair& pair, const Bitmap& missed, float* depths, Errors& errors) {
  const auto [tp, fp, fn, tn] = pair.counts();
  if (fp + tn == 0) {
    // The paper's scores then take the diagonal as every depth, and `quality` takes none.
    errors.whole_depth = static_cast<double>(tp + fn) * pair.grid().diagonal();
    errors.missed_depth = static_cast<double>(fn) * pair.grid().diagonal();
    std::fill_n(depths, fn, half_pixel);
    return;
  }
  ObjectMask& reference = pair.reference();
  Nearest& nearest = pair.nearest();
  const Bitmap& outside = nearest.surroundings(pair.filled(reference));
  if (reference.depth) {
    nearest.gather(outside, missed, depths);
  } else {
    reference.depth = nearest.sum(outside, reference.scored, missed, depths);
  }
  kernels<PerceptualKernels>().take_roots(depths, fn);
  errors.whole_depth = *reference.depth;
  errors.missed_depth = kernels<PerceptualKernels>().sum(depths, fn);
}

/// Raises each depth to the distance to the nearest found pixel, but to no more than `cap`.
void deepen_far_from_found(Pair& pair, ErrorScratch& scratch, float* depths, float cap) {
  const Index count = pair.counts().fn;
  if (pair.counts().tp == 0) {
    std::for_each_n(depths, count, [cap](float& depth) { depth = std::max(depth, cap); });
  } else if (count > 0) {
    scratch.found.assign(pair.filled(pair.reference()), BitOp::intersect,
                         pair.filled(pair.prediction()));
    float* squared = scratch.to_found.reserve(count);
    pair.nearest().gather(scratch.found, scratch.missed, squared);
    kernels<PerceptualKernels>().deepen(depths, squared, count, cap);
  }
}

} // namespace

double Weights::of_added(std::span<const float> distances) const {
  return kernels<PerceptualKernels>().sum_logs(distances.data(), std::ssize(distances), 1 / unit,
                                               1 - half_pixel / unit);
}

double Weights::of_missed(std::span<const float> distances) const {
  const double sum = kernels<PerceptualKernels>().sum(distances.data(), std::ssize(distances));
  return (sum - half_pixel * static_cast<double>(distances.size())) / unit;
}

Errors find_errors(Pair& pair, double reach) {
  const auto [tp, fp, fn, tn] = pair.counts();
  const double size = pair.grid().side_of(tp + fn);
  auto& scratch = pair.scratch<ErrorScratch>();
  float* to_reference = scratch.distances.reserve(fp + fn);
  float* depths = to_reference + fp;
  Errors errors;
  errors.weights.unit = reach * size;

  scratch.added.assign(pair.prediction().scored, BitOp::subtract, pair.reference().scored);
  scratch.added.shrink();
  pair.nearest().gather(pair.filled(pair.reference()), scratch.added, to_reference);
  kernels<PerceptualKernels>().take_roots(to_reference, fp);
  errors.added = {scratch.added.bits(), {to_reference, static_cast<std::size_t>(fp)}};

  scratch.missed.assign(pair.reference().scored, BitOp::subtract, pair.prediction().scored);
  find_depths(pair, scratch.missed, depths, errors);
  scratch.missed.shrink();
  deepen_far_from_found(pair, scratch, depths, static_cast<float>(size / 2 + half_pixel));
  errors.missed = {scratch.missed.bits(), {depths, static_cast<std::size_t>(fn)}};
  return errors;
}

} // namespace maskgauge::detail
