// Simulated grey images of a known shape, for finding out how a segmenter copes with noise.
#pragma once

#include <maskgauge/mask.hpp>

namespace maskgauge {

struct Gaussian {
  double mean = 0;
  double sigma = 0;
};

/// The grey levels of an object and its background. Each pixel is drawn on its own.
struct Scene {
  Gaussian inside{138, 0};
  Gaussian outside{118, 0};
};

/// Throws std::invalid_argument for a negative sigma, or a number beyond 1e12.
void check_scene(const Scene& scene);

/// Draws the scene on a binary 2D mask, with added Gaussian noise of deviation `noise`. Values are
/// neither rounded nor clipped. A pixel depends only on the seed, its place and its side.
void simulate(const Mask& mask, const Scene& scene, double noise, std::uint64_t seed,
              const View<float>& out);

} // namespace maskgauge
