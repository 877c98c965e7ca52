#include "../check.hpp"
#include "arbitrary.hpp"

namespace plain {
namespace {

constexpr int void_label = 9;

/// Floats can order the distances that these make: they tie exactly, or not nearly.
mg::Spacing any_spacing(Choices& choices, std::size_t rank) {
  const bool square = !choices.one_in(2);
  std::vector<double> sizes;
  while (sizes.size() < rank) {
    sizes.push_back(
        square && !sizes.empty() ? sizes[0] : choices.among({1.0, 0.5, 2.0, 1.25, 3.0, 0.7314159}));
  }
  return mg::Spacing(sizes);
}

std::vector<mg::Metric> any_metrics(Choices& choices, std::size_t rank) {
  using mg::Normalization;
  std::vector<mg::Metric> metrics{
      {mg::Overlap{}},
      {mg::Volume{}},
      {mg::Perceptual{.alpha_p = choices.among({3.0, 0.5}),
                      .normalization =
                          choices.among({Normalization::object, Normalization::paper})}},
      {mg::Sobolev{.alpha = choices.among({0.5, 0.0, 1.0}),
                   .band = choices.among<std::optional<double>>({3, 0, 7.3, std::nullopt})}},
      {mg::Surface{.tolerance = choices.among({1.0, 0.0, 2.5}), .pooled = choices.one_in(2)}}};
  if (rank == 2) {
    metrics.push_back({mg::Laplace{}});
    metrics.push_back({mg::Boundary{.tolerance = choices.among({0.008, 0.061, 0.71})}});
    metrics.push_back({mg::BoundaryIou{.width = choices.among({0.0201, 0.101})}});
  }
  if (choices.one_in(8)) {
    metrics.resize(1); // Counts alone have a path of their own.
  }
  // Families share work, so each should come first, and alone.
  std::rotate(metrics.begin(), metrics.begin() + choices.below(std::ssize(metrics)), metrics.end());
  metrics.resize(choices.one_in(4) ? 1 : metrics.size());
  return metrics;
}

void compare_transforms(Choices& choices, const Bytes& mask, const mg::Spacing& spacing) {
  const Stored input = stored(choices, mask);
  const Layout layout(choices, mask.shape);
  constexpr float untouched = 12345;
  std::vector<float> memory(layout.size, untouched);
  const mg::View<float> out(memory.data() + layout.first, mask.shape, layout.strides);
  const auto check_out = [&](const Image<double>& expected, int power) {
    for (Index at = 0; at < mask.size(); ++at) {
      float& distance = memory[layout.offset(mask, at)];
      CHECK_NEAR(distance, std::pow(expected[at], power), 1e-6);
      distance = untouched;
    }
    CHECK(std::ranges::count(memory, untouched) == layout.size);
  };

  const bool squared = choices.one_in(2);
  mg::edt(input.view, out, {.spacing = spacing, .squared = squared});
  check_out(distance_to(inverse(mask), spacing), squared ? 2 : 1);
  mg::signed_distance(input.view, out, {.spacing = spacing});
  check_out(signed_distance(mask, spacing), 1);
}

/// Keeps the last axis if all have length 1.
Pair without_flat_axes(const Pair& pair) {
  std::vector<Index> shape;
  std::vector<double> spacing;
  for (std::size_t axis = 0; axis < pair.spacing.size(); ++axis) {
    if (pair.scored.shape[axis] != 1 || (shape.empty() && axis + 1 == pair.spacing.size())) {
      shape.push_back(pair.scored.shape[axis]);
      spacing.push_back(pair.spacing[axis]);
    }
  }
  const auto reshaped = [&](const Bytes& mask) {
    return drawn(mg::Dims(shape), [&](Index at) { return mask[at]; });
  };
  return {reshaped(pair.reference), reshaped(pair.prediction), reshaped(pair.scored),
          mg::Spacing(spacing)};
}

void compare_row(const mg::Gauge& gauge, const double* row, const Pair& pair) {
  const Pair whole = filled(without_flat_axes(pair));
  const mg::Column* column = gauge.columns().data();
  for (const mg::Metric& metric : gauge.metrics()) {
    // Floats lose more in a difference of two distances than in one.
    const double tolerance = std::holds_alternative<mg::Sobolev>(metric.family) ? 1e-4 : 2e-6;
    for (const double expected : measure_any(metric.family, whole)) {
      check::near(*row++, expected, tolerance, column++->name, __FILE__, __LINE__);
    }
  }
}

void compare_frame(Choices& choices, std::size_t rank, mg::Workspace& workspace) {
  const Bytes blank(any_shape(choices, rank));
  const mg::Spacing spacing = any_spacing(choices, rank);
  const int top = choices.among({1, 1, 3});
  const Bytes objects = painted(choices, blank, top);
  const Bytes prediction = painted(choices, choices.one_in(2) ? blank : objects, top);
  const Bytes voids = choices.one_in(4) ? painted(choices, blank, 1) : blank;
  const Bytes valid = inverse(choices.one_in(4) ? painted(choices, blank, 1) : blank);
  const Bytes reference =
      drawn(blank.shape, [&](Index at) { return voids[at] ? void_label : objects[at]; });

  mg::Options options{.spacing = spacing};
  options.ignore.assign(voids == blank ? 0 : 1, void_label);
  const mg::Gauge gauge(any_metrics(choices, rank), options,
                        top == 1 ? mg::Objects::binary() : mg::Objects::listed({1, 3}));
  const std::array arrays{stored(choices, reference), stored(choices, prediction),
                          stored(choices, valid)};
  const mg::Reference kept(arrays[0].view);
  const mg::PackedMask packed(arrays[1].view);
  const auto one = choices.among<mg::Mask>({arrays[0].view, kept.mask(), kept});
  const auto other = choices.among<mg::Mask>({arrays[1].view, packed});
  const auto where = valid == inverse(blank) ? std::optional<mg::Mask>() : arrays[2].view;

  mg::Measurement result;
  gauge.measure(one, other, where, workspace, result);
  CHECK(result.labels == gauge.objects().labels);
  for (std::size_t row = 0; row < result.labels.size(); ++row) {
    const auto object = [&](const Bytes& labels) {
      return drawn(blank.shape, [&](Index at) { return labels[at] == result.labels[row]; });
    };
    compare_row(gauge, &result.values[row * gauge.columns().size()],
                {object(reference), object(prediction),
                 drawn(blank.shape, [&](Index at) { return valid[at] && !voids[at]; }), spacing});
  }
  // Again, with a Reference's cache now full, and with another workspace.
  CHECK(same_bits(gauge.measure(one, other, where).values, result.values));
  compare_transforms(choices, drawn(blank.shape, [&](Index at) { return prediction[at] != 0; }),
                     spacing);
}

} // namespace

void compare(std::span<const std::uint8_t> input) {
  Choices choices(input);
  mg::Workspace workspace; // Shared, so that what one frame leaves behind would spoil the next.
  for (Index frames = 1 + choices.below(2); frames > 0; --frames) {
    compare_frame(choices, choices.among({2, 2, 2, 3, 1}), workspace);
  }
}

} // namespace plain
