#include <maskgauge/maskgauge.hpp>

#include <iostream>

namespace mg = maskgauge;

/// Prints a name and an exact value a line.
void print_scores(std::istream& frames, int height, int width) {
  mg::Scorer scorer({.overlap = mg::Overlap{},
                     .perceptual = mg::Perceptual{},
                     .sobolev = mg::Sobolev{},
                     .laplace = mg::Laplace{},
                     .boundary = mg::Boundary{},
                     .boundary_iou = mg::BoundaryIou{},
                     .surface = mg::Surface{}});
  mg::ShapeFilter filter(0.4);

  const std::size_t pixels = static_cast<std::size_t>(height) * width;
  std::vector<char> pair(2 * pixels);
  std::vector<float> map(pixels);
  const mg::View reference(pair.data(), {height, width});
  const mg::View prediction(pair.data() + pixels, {height, width});
  const mg::View out(map.data(), {height, width});
  const auto print_map = [&](const char* name) {
    for (const float value : map) {
      std::cout << name << ' ' << value << '\n';
    }
  };

  std::cout << std::hexfloat;
  while (frames.read(pair.data(), std::ssize(pair))) {
    const std::span<const double> row = scorer.push(reference, prediction).row(0);
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::cout << scorer.gauge().columns()[column].name << ' ' << row[column] << '\n';
    }
    mg::edt(prediction, out);
    print_map("edt");
    std::cout << "bhattacharyya " << mg::bhattacharyya(out, reference) << '\n';
    filter.update(prediction).write_probability(out);
    print_map("probability");
  }
}
