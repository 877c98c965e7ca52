// Contrast, and the simulated images and the segmenter that relate it to error.
#include "convert.hpp"

#include <maskgauge/contrast.hpp>
#include <maskgauge/segmenters.hpp>

#include <numeric>

namespace maskgauge::python {
namespace {

std::array<double, 2> to_pair(py::handle object, const std::string& name, const char* expected) {
  if (!py::isinstance<py::sequence>(object) || py::isinstance<py::str>(object) ||
      PyObject_Length(object.ptr()) != 2) {
    PyErr_Clear();
    wrong_type(name, expected, object);
  }
  const auto pair = py::reinterpret_borrow<py::sequence>(object);
  return {to_number(py::object(pair[0]), name), to_number(py::object(pair[1]), name)};
}

ContrastOptions to_options(py::handle margin, py::handle bins, py::handle range,
                           py::handle threads) {
  ContrastOptions options{.threads = to_threads(threads)};
  if (!margin.is_none()) {
    options.margin = to_number(margin, "margin");
  }
  if (!bins.is_none()) {
    options.bins = to_integer(bins, "bins");
  }
  if (!range.is_none()) {
    options.range = to_pair(range, "range", "a pair (low, high)");
  }
  check_options(options);
  return options;
}

Scene to_scene(py::handle inside, py::handle outside) {
  const auto in = to_pair(inside, "inside", "a pair (mean, sigma)");
  const auto out = to_pair(outside, "outside", "a pair (mean, sigma)");
  const Scene scene{{in[0], in[1]}, {out[0], out[1]}};
  check_scene(scene);
  return scene;
}

template <auto measure>
auto measure_contrast(py::handle image, py::handle mask, py::handle margin, py::handle bins,
                      py::handle range, py::handle threads) {
  const ContrastOptions options = to_options(margin, bins, range, threads);
  const py::array pixels = as_image_array(image, "image");
  const AnyView view = view_of(pixels, "image");
  const HeldMask held(mask, "mask");
  const Unlocked unlocked;
  return measure(view, held, options);
}

py::array_t<double> shares(const std::vector<Index>& counts, const std::vector<Index>& shape) {
  py::array_t<double> out(shape);
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  std::ranges::transform(counts, out.mutable_data(),
                         [total](Index count) { return static_cast<double>(count) / total; });
  return out;
}

template <class T, auto segment>
py::array run_bayesian(py::handle image, py::handle inside, py::handle outside,
                       py::handle smoothing, bool keep_thin) {
  const BayesianOptions options{to_scene(inside, outside), to_number(smoothing, "smoothing"),
                                keep_thin};
  const py::array pixels = as_image_array(image, "image");
  const AnyView view = view_of(pixels, "image");
  py::array out = new_array<T>(view.shape);
  const View<T> target = writable_view<T>(out);
  {
    const Unlocked unlocked;
    segment(view, target, options);
  }
  return out;
}

const Topic contrast_topic([](py::module_& module) {
  module.def("bhattacharyya", measure_contrast<bhattacharyya>);
  module.def("contrast_histograms", [](py::handle image, py::handle mask, py::handle margin,
                                       py::handle bins, py::handle range, py::handle threads) {
    const Histograms found =
        measure_contrast<contrast_histograms>(image, mask, margin, bins, range, threads);
    py::object edges = py::none();
    if (!found.edges.empty()) {
      edges = py::array_t<double>(std::ssize(found.edges), found.edges.data());
    }
    return py::make_tuple(shares(found.inside, found.shape), shares(found.outside, found.shape),
                          edges);
  });
  module.def("contrast_options", [](py::handle margin, py::handle bins, py::handle range) {
    const ContrastOptions options = to_options(margin, bins, range, py::none());
    return py::make_tuple(options.margin, options.bins,
                          options.range ? py::object(py::tuple(py::cast(*options.range)))
                                        : py::object(py::none()));
  });

  module.def("scene", [](py::handle inside, py::handle outside) {
    const auto [in, out] = to_scene(inside, outside);
    return std::pair(std::pair(in.mean, in.sigma), std::pair(out.mean, out.sigma));
  });
  module.def("simulate", [](py::handle mask, py::handle inside, py::handle outside,
                            py::handle noise, std::uint64_t seed) {
    const Scene scene = to_scene(inside, outside);
    const double deviation = to_number(noise, "noise");
    const HeldMask held(mask, "mask");
    const Mask& shape = held;
    py::array out = new_array<float>(shape.shape());
    const View<float> target = writable_view<float>(out);
    {
      const Unlocked unlocked;
      simulate(shape, scene, deviation, seed, target);
    }
    return out;
  });
  module.def("bayesian_mask", run_bayesian<bool, bayesian_mask>);
  module.def("bayesian_posterior", run_bayesian<float, bayesian_posterior>);
});

} // namespace
} // namespace maskgauge::python
