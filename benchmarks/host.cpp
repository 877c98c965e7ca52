// Times a C++ Scorer on the frames of a raw file: host FILE FRAMES HEIGHT WIDTH [all].
// Prints the seconds a frame, and the mean quality.
#include <maskgauge/maskgauge.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

namespace mg = maskgauge;

int main(int count, char** arguments) {
  const mg::Index frames = std::stoll(arguments[2]);
  const mg::Dims shape{std::stoll(arguments[3]), std::stoll(arguments[4])};
  const mg::Index pixels = shape[0] * shape[1];
  std::vector<char> masks(2 * frames * pixels);
  std::ifstream(arguments[1], std::ios::binary).read(masks.data(), std::ssize(masks));
  const auto mask = [&](mg::Index index) { return mg::View(masks.data() + index * pixels, shape); };

  const mg::Metrics all{mg::Overlap{},  mg::Perceptual{},  mg::Sobolev{}, mg::Laplace{},
                        mg::Boundary{}, mg::BoundaryIou{}, mg::Surface{}};
  mg::Scorer scorer(count > 5 ? all : mg::Metrics{});
  std::chrono::duration<double> least = std::chrono::hours(1);
  for (int round = 0; round < 3; ++round) {
    scorer.reset();
    const auto start = std::chrono::steady_clock::now();
    for (mg::Index frame = 0; frame < frames; ++frame) {
      scorer.update(mask(2 * frame), mask(2 * frame + 1));
    }
    least =
        std::min<std::chrono::duration<double>>(least, std::chrono::steady_clock::now() - start);
  }
  std::printf("%.9g %.17g\n", least.count() / static_cast<double>(frames),
              scorer.gauge().scores(scorer.summary().means).perceptual->quality);
}
