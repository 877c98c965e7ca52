// Masks and levels on their way from a decoder to the reference's grid.
#include "convert.hpp"

#include <maskgauge/levels.hpp>
#include <maskgauge/resize.hpp>

namespace maskgauge::python {
namespace {

/// A new array of `shape` that `fill` writes from `levels`, without the GIL.
template <class T, class Fill>
py::array derived_levels(const py::array& levels, const std::vector<Index>& shape,
                         const Fill& fill) {
  const AnyView view = view_of(levels, "levels");
  if (view.type != ElementType::of<T>()) {
    wrong_type("levels", "an array of uint8, uint16 or float32", levels.dtype());
  }
  check_shape(Dims(shape), "shape");
  py::array result = py::array_t<T>(shape);
  const View<T> out = writable_view<T>(result);
  {
    const Unlocked unlocked;
    fill(typed_view(reinterpret_cast<const T*>(view.data), view), out);
  }
  return result;
}

const Topic levels_topic([](py::module_& module) {
  module.def("to_full_range", [](py::handle luma, int bits) {
    const py::array levels = as_array(luma, "luma");
    const std::vector<Index> shape(levels.shape(), levels.shape() + levels.ndim());
    if (bits == 8) {
      return derived_levels<std::uint8_t>(
          levels, shape, [](const auto& from, const auto& out) { to_full_range(from, out); });
    }
    return derived_levels<std::uint16_t>(
        levels, shape, [=](const auto& from, const auto& out) { to_full_range(from, bits, out); });
  });

  module.def("resize_linear", [](py::handle array, const std::vector<Index>& shape) {
    const py::array levels = as_array(array, "levels");
    const auto fill = [](const auto& from, const auto& out) { resize_linear(from, out); };
    return levels.itemsize() == 1   ? derived_levels<std::uint8_t>(levels, shape, fill)
           : levels.itemsize() == 2 ? derived_levels<std::uint16_t>(levels, shape, fill)
                                    : derived_levels<float>(levels, shape, fill);
  });

  module.def("resize_nearest", [](const PackedMask& mask, const std::vector<Index>& shape) {
    const Unlocked unlocked;
    return resize_nearest(mask, Dims(shape));
  });
});

} // namespace
} // namespace maskgauge::python
