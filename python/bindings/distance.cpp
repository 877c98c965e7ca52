#include "convert.hpp"

#include <maskgauge/distance.hpp>

namespace maskgauge::python {
namespace {

/// A new array in the mask's memory order, or the caller's own.
py::array output_for(const py::array& mask, const AnyView& view, py::handle out) {
  if (out.is_none()) {
    check_shape(view.shape, "mask");

    if ((mask.flags() & (py::array::c_style | py::array::f_style)) == py::array::f_style) {
      return py::array_t<float, py::array::f_style>(
          std::vector(view.shape.begin(), view.shape.end()));
    }
    return new_array<float>(view.shape);
  }
  if (!py::isinstance<py::array_t<float>>(out)) {
    wrong_type("out", "a NumPy array of native float32", out);
  }
  auto array = py::reinterpret_borrow<py::array>(out);
  if (!array.writeable() || (array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_) == 0) {
    refuse_option("out is read-only or unaligned", "give a writable array, or None");
  }
  return array;
}

template <class Settings, class Transform>
py::array transformed(py::handle mask, py::handle out, const Settings& options,
                      Transform transform) {
  const py::array source = as_mask_array(mask, "mask");
  const AnyView view = view_of(source, "mask");
  py::array result = output_for(source, view, out);
  const View<float> target = writable_view<float>(result);
  {
    const Unlocked unlocked;
    transform(view, target, options);
  }
  return result;
}

const Topic distance_topic([](py::module_& module) {
  module.def("edt", [](py::handle mask, py::handle spacing, bool squared, py::handle out,
                       py::handle threads) {
    return transformed(mask, out, EdtOptions{to_spacing(spacing), squared, to_threads(threads)},
                       edt);
  });
  module.def("signed_distance", [](py::handle mask, py::handle spacing, py::handle threads) {
    return transformed(mask, py::none(),
                       SignedDistanceOptions{to_spacing(spacing), to_threads(threads)},
                       signed_distance);
  });
});

} // namespace
} // namespace maskgauge::python
