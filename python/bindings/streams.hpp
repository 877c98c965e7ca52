// What the filters and the monitors share: each takes a mask, an image and a flow for every frame.
#pragma once

#include "convert.hpp"

#include <maskgauge/shape_filter.hpp>

#include <mutex>

namespace maskgauge::python {

/// An array-like that may be None.
struct HeldArray {
  HeldArray(py::handle object, const char* name, decltype(&as_array) convert = as_array) {
    if (!object.is_none()) {
      const py::array array = convert(object, name);
      view = view_of(array, name);
      owner = array;
    }
  }
  py::object owner;
  std::optional<AnyView> view;
};

/// `estimate` takes two grey frames and returns the flow from the first to the second.
inline FlowFunction to_flow_function(const py::function& estimate) {
  using Grey = View<const std::uint8_t>;
  return [estimate](const Grey& from, const Grey& to, const View<float>& flow) {
    const py::gil_scoped_acquire acquire;
    const auto copied = [](const Grey& grey) {
      return py::array_t<std::uint8_t>({grey.shape()[0], grey.shape()[1]}, grey.data());
    };
    const py::array_t<float, py::array::c_style> found(estimate(copied(from), copied(to)));
    if (!std::ranges::equal(flow.shape(), std::span(found.shape(), found.shape() + found.ndim()))) {
      throw py::value_error("the estimated flow is not of the frames' size");
    }
    std::copy_n(found.data(), found.size(), flow.data());
  };
}

/// A filter or a monitor that Python threads take turns at, since calls release the GIL.
template <class Stream> class Guarded {
public:
  explicit Guarded(Stream stream) : stream_(std::move(stream)) {}

  auto update(py::handle measurement, py::handle image, py::handle flow) {
    constexpr bool coasts = requires { stream_.coast(); };
    const HeldMask mask =
        coasts ? HeldMask::optional(measurement, "measurement") : HeldMask(measurement, "mask");
    const HeldArray held_image(image, "image", as_image_array);
    const HeldArray held_flow(flow, "flow");
    const FilterInputs inputs{held_image.view, held_flow.view};
    const Unlocked release;
    const std::scoped_lock lock(mutex_);
    if constexpr (coasts) {
      if (!mask.if_given()) {
        return stream_.coast(inputs);
      }
    }
    return stream_.update(mask, inputs);
  }

  void reset() {
    const Unlocked release;
    const std::scoped_lock lock(mutex_);
    stream_.reset();
  }

private:
  Stream stream_;
  std::mutex mutex_;
};

template <class Stream>
py::class_<Guarded<Stream>> bind_stream(py::module_& module, const char* name) {
  return py::class_<Guarded<Stream>>(module, name)
      .def("update", &Guarded<Stream>::update)
      .def("reset", &Guarded<Stream>::reset);
}

} // namespace maskgauge::python
