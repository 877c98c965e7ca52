// The one place where Python objects become the core's views and options.
#pragma once

#include <maskgauge/errors.hpp>
#include <maskgauge/mask.hpp>

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <optional>
#include <string>
#include <vector>

namespace maskgauge::python {
namespace py = pybind11;

/// Releases the GIL while it lives.
using Unlocked = py::gil_scoped_release;

/// Any array-like as a NumPy array of bool, integer or float in native byte order. It shares the
/// caller's memory where it can. Errors start with `name`.
py::array as_array(py::handle object, const char* name);
/// The same for a mask, which has one channel.
py::array as_mask_array(py::handle object, const char* name);
/// The same for an image, whose values are levels or colours.
py::array as_image_array(py::handle object, const char* name);
/// Valid while `array`, which came from as_array, lives.
AnyView view_of(const py::array& array, const char* name);

/// An argument that is converted, if need be, to a dense array of T.
template <class T> using Numbers = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// Row-major, with undefined contents.
template <class T> py::array new_array(const Dims& shape) {

  return py::array_t<T>(std::vector(shape.begin(), shape.end()));
}

/// `data` and `view` are those of one aligned array of T.
template <class T> View<T> typed_view(T* data, const AnyView& view) {
  Dims strides = view.byte_strides;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    strides[axis] /= Index{sizeof(T)};
  }
  return {data, view.shape, strides};
}

template <class T> View<T> writable_view(py::array& array) {
  return typed_view(static_cast<T*>(array.mutable_data()), view_of(array, "out"));
}

/// An array-like, a PackedMask or a Reference, kept alive for as long as this lives.
class HeldMask {
public:
  HeldMask(py::handle object, const char* name);
  operator const Mask&() const { return *mask_; }
  /// For an argument that may be None.
  static HeldMask optional(py::handle object, const char* name);
  [[nodiscard]] const std::optional<Mask>& if_given() const { return mask_; }

private:
  HeldMask() = default;
  py::object owner_;
  std::optional<Mask> mask_;
};

/// The error of maskgauge.errors that has the same kind, cause and remedies.
py::object to_typed_error(const InputError& error);
[[noreturn]] void refuse_option(const std::string& cause, const std::string& remedy);
/// A TypeError: "<name> must be <expected>, got <repr>".
[[noreturn]] void wrong_type(const std::string& name, const char* expected, py::handle got);
double to_number(py::handle object, const std::string& name);
Index to_integer(py::handle object, const std::string& name);
/// One whole number, or any iterable of them.
std::vector<Label> to_labels(py::handle object, const char* name);
/// None, one number, or one per axis.
Spacing to_spacing(py::handle object);
/// None, or a positive number.
int to_threads(py::handle object);
py::tuple to_tuple(const Dims& shape);

/// Registers a topic's bindings: `const Topic edt_topic([](py::module_& module) { ... });`.
/// All bindings are compiled as one file, so names in their unnamed namespaces must differ.
struct Topic {
  using Bind = void (*)(py::module_&);
  explicit Topic(Bind bind) noexcept : bind_topic(bind), next(first) { first = this; }

  Bind bind_topic;
  const Topic* next;
  static inline const Topic* first = nullptr;
};

} // namespace maskgauge::python
