#include "convert.hpp"

#include <maskgauge/levels.hpp>

namespace maskgauge::python {
namespace {

template <class T> py::array stretched_luma(const py::array& luma, int bits) {
  const AnyView view = view_of(luma, "luma");
  if (view.type != ElementType::of<T>()) {
    wrong_type("luma", "of the smallest unsigned type that holds its bits", luma.dtype());
  }
  Dims strides = view.byte_strides;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    strides[axis] /= Index{sizeof(T)};
  }
  const View<const T> from(static_cast<const T*>(luma.data()), view.shape, strides);
  py::array full = py::array_t<T>(std::vector(view.shape.begin(), view.shape.end()));
  const View<T> out = writable_view<T>(full);
  {
    const Unlocked unlocked;
    if constexpr (sizeof(T) == 1) {
      to_full_range(from, out);
    } else {
      to_full_range(from, bits, out);
    }
  }
  return full;
}

const Topic levels_topic([](py::module_& module) {
  module.def("to_full_range", [](py::handle luma, int bits) {
    const py::array array = as_array(luma, "luma");
    return bits == 8 ? stretched_luma<std::uint8_t>(array, bits)
                     : stretched_luma<std::uint16_t>(array, bits);
  });
});

} // namespace
} // namespace maskgauge::python
