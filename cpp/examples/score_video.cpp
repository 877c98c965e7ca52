// Scores a segmenter's masks as they arrive, straight from padded frame buffers.
#include <maskgauge/maskgauge.hpp>

#include <cstdio>
#include <vector>

namespace mg = maskgauge;

constexpr mg::Index height = 120;
constexpr mg::Index width = 150;
constexpr mg::Index row_stride = 192;

// Stands in for a decoder or a segmenter.
void draw_disc(std::vector<std::uint8_t>& buffer, mg::Index centre, mg::Index radius) {
  for (mg::Index y = 0; y < height; ++y) {
    for (mg::Index x = 0; x < width; ++x) {
      const bool inside = (y - 60) * (y - 60) + (x - centre) * (x - centre) <= radius * radius;
      buffer[y * row_stride + x] = inside ? 255 : 0;
    }
  }
}

int main() try {
  std::vector<std::uint8_t> truth(height * row_stride);
  std::vector<std::uint8_t> found(height * row_stride);
  const mg::View<const std::uint8_t> reference(truth.data(), {height, width}, {row_stride, 1});
  const mg::View<const std::uint8_t> prediction(found.data(), {height, width}, {row_stride, 1});

  mg::Scorer scorer({.overlap = mg::Overlap{}, .perceptual = mg::Perceptual{}});
  for (int frame = 0; frame < 4; ++frame) {
    draw_disc(truth, 50 + 5 * frame, 30);
    draw_disc(found, 51 + 5 * frame, frame == 2 ? 22 : 30);
    const mg::Scores& scores = scorer.update(reference, prediction);
    std::printf("frame %d: iou %.3f, quality %.3f\n", frame, scores.overlap->iou,
                scores.perceptual->quality);
  }

  const std::vector<double> means = scorer.summary().means; // One for each column.
  std::printf("mean %s %.3f\n", scorer.gauge().columns().back().name.c_str(), means.back());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
