// Writes a step's state out as images.
#include <maskgauge/shape_filter.hpp>

#include "base/grid.hpp"
#include "base/kernels/dispatch.hpp"
#include "tracking/shape_filter/kernels/log_odds.hpp"
#include "tracking/shape_filter/track.hpp"

#include <utility>

namespace maskgauge {
namespace {

using detail::Box;

template <class T> T* pixel(const View<T>& image, Index y, Index x) {
  return image.data() + y * image.strides()[0] + x * image.strides()[1];
}

template <class T> void fill_run(const View<T>& image, Index y, Index begin, Index end, T value) {
  if (image.strides()[1] == 1) {
    std::fill_n(pixel(image, y, begin), end - begin, value);
    return;
  }
  for (Index x = begin; x < end; ++x) {
    *pixel(image, y, x) = value;
  }
}

/// Checks an image that is to be written, and zeroes it.
template <class T> void clear(const View<T>& out, const Dims& shape) {
  detail::check_view(out, "out");
  detail::check_same_shape(out.shape(), "out", shape, "the frame");
  for (Index y = 0; shape.size() == 2 && y < shape[0]; ++y) {
    fill_run(out, y, 0, shape[1], T{0});
  }
}

} // namespace

void FilterStep::write_mask(const View<std::uint8_t>& out) const {
  clear(out, shape_);
  if (track_) {
    track_->shape.mask.for_each_run([&](Index /*z*/, Index y, Index begin, Index end) {
      fill_run(out, y, begin, end, std::uint8_t{1});
    });
  }
}

void FilterStep::write_probability(const View<float>& out) const {
  clear(out, shape_);
  if (!track_) {
    return;
  }
  const bool verbatim = !track_->verbatim.empty();
  const detail::Plane log_odds = track_->shape.log_odds.plane();
  const Box box = verbatim ? Box{{}, {1, shape_[0], shape_[1]}} : log_odds.box;
  std::vector<float> row(static_cast<std::size_t>(box.length(2)));
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    if (!verbatim) {
      detail::kernels<detail::LogOddsKernels>().to_probabilities(log_odds.at(y, box.begin[2]),
                                                                 box.length(2), row.data());
    }
    const float* values = verbatim ? track_->verbatim.data() + y * shape_[1] : row.data();
    float* first = pixel(out, y, box.begin[2]);
    for (Index x = 0; x < box.length(2); ++x) {
      first[x * out.strides()[1]] = values[x];
    }
  }
}

void FilterStep::write_deformation(const View<float>& out) const {
  detail::check_view(out, "out");
  detail::check_same_shape(out.shape(), "out", {shape_[0], shape_[1], 2}, "the field");
  for (Index y = 0; y < shape_[0]; ++y) {
    for (Index x = 0; x < shape_[1]; ++x) {
      const detail::Shift bend = track_ ? track_->deformation.at(y, x) : detail::Shift{};
      pixel(out, y, x)[0] = bend.x;
      pixel(out, y, x)[out.strides()[2]] = bend.y;
    }
  }
}

LabelStep LabelStep::revised(const LabelStep& next) const {
  LabelStep result = *this;
  for (auto& [label, step] : result.objects) {
    if (const auto later = next.objects.find(label); later != next.objects.end()) {
      step = step.revised(later->second);
    }
  }
  return result;
}

template <class T> void LabelStep::write_labels(const View<T>& out) const {
  for (const auto& [label, step] : objects) {
    if (!std::in_range<T>(label)) {
      throw std::invalid_argument("out cannot hold the label " + std::to_string(label) +
                                  "; give it a wider type");
    }
  }
  clear(out, shape_);
  for (const auto& [label, step] : objects) {
    if (!step.track_) {
      continue;
    }
    const detail::Field& own = step.track_->shape.log_odds;
    const auto value = static_cast<T>(label);
    step.track_->shape.mask.for_each_run([&](Index /*z*/, Index y, Index begin, Index end) {
      for (Index x = begin; x < end; ++x) {
        T& owner = *pixel(out, y, x);
        const auto rival = owner == 0 ? objects.end() : objects.find(owner);
        if (rival == objects.end() ||
            *own.window().at(y, x) > *rival->second.track_->shape.log_odds.window().at(y, x)) {
          owner = value;
        }
      }
    });
  }
}

template void LabelStep::write_labels(const View<std::uint8_t>&) const;
template void LabelStep::write_labels(const View<std::uint16_t>&) const;
template void LabelStep::write_labels(const View<std::int32_t>&) const;
template void LabelStep::write_labels(const View<std::int64_t>&) const;

} // namespace maskgauge
