#include "convert.hpp"

#include "rle.hpp"
#include "soft_mask.hpp"

#include <maskgauge/runtime.hpp>

#include <limits>

namespace maskgauge::python {
namespace {

std::string text_of(py::handle object) { return py::str(object).cast<std::string>(); }

std::optional<NumberKind> kind_of(const py::dtype& type) {
  switch (type.kind()) {
  case 'b':
    return NumberKind::boolean;
  case 'u':
    return NumberKind::unsigned_integer;
  case 'i':
    return NumberKind::signed_integer;
  case 'f':
    return NumberKind::floating;
  default:
    return std::nullopt;
  }
}

void refuse_masked(py::handle object, const char* name, const char* advice) {
  if (py::isinstance<py::array>(object) && py::hasattr(object, "fill_value")) {
    throw py::type_error(std::string(name) + " is a masked array, whose mask would be lost; pass " +
                         "its .filled(0)" + advice);
  }
}

bool is_plain_array(py::handle object) {
  return Py_TYPE(object.ptr()) == py::detail::npy_api::get().PyArray_Type_;
}

/// The names of a Pillow image's channels; none for anything else.
py::tuple bands_of(py::handle object) {
  return py::hasattr(object, "getbands") ? py::tuple(object.attr("getbands")()) : py::tuple();
}

py::array from_other(py::handle object, const char* name) {
  const py::module_ numpy = py::module_::import("numpy");
  refuse_masked(object, name, "");
  const bool dlpack_only = py::hasattr(object, "__dlpack__") && !py::hasattr(object, "__array__");
  try {
    return numpy.attr(dlpack_only ? "from_dlpack" : "asarray")(object);
  } catch (py::error_already_set& error) {
    if (!error.matches(PyExc_Exception) || error.matches(PyExc_MemoryError)) {
      throw;
    }
    const std::string message =
        std::string(name) + " cannot be read as an array: " + text_of(error.value());
    py::raise_from(error, error.matches(PyExc_ValueError) ? PyExc_ValueError : PyExc_TypeError,
                   message.c_str());
    throw py::error_already_set();
  }
}

bool is_collection(py::handle object) {
  return !py::isinstance<py::str>(object) && py::isinstance<py::iterable>(object);
}

} // namespace

py::array as_array(py::handle object, const char* name) {
  py::array array =
      is_plain_array(object) ? py::reinterpret_borrow<py::array>(object) : from_other(object, name);
  const py::dtype type = array.dtype();
  if (!kind_of(type)) {
    throw py::type_error(std::string(name) + " must be an array of bool, integers or floats, got " +
                         text_of(py::type::handle_of(object).attr("__name__")) + " with dtype " +
                         text_of(type) +
                         (type.kind() == 'U' ? "; for files, use evaluate()" : "; convert it"));
  }
  if (type.itemsize() > 8) {
    return array.attr("astype")("float64");
  }
  const bool native = type.byteorder() == '=' || type.byteorder() == '|';
  if (!native || (array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_) == 0) {
    return array.attr("astype")(type.attr("newbyteorder")("="));
  }
  return array;
}

py::array as_mask_array(py::handle object, const char* name) {
  if (!is_plain_array(object)) {
    refuse_masked(object, name, ", and valid=~array.mask to leave those pixels out");
    // As an array, a Pillow image's channels would pass for the last axis of a volume.
    if (bands_of(object).size() > 1) {
      throw InputError(InputError::Kind::encoding,
                       std::string(name) + " is an image of mode " + text_of(object.attr("mode")),
                       {"give one channel, as image.convert('L')", "for files use evaluate()"});
    }
  }
  return as_array(object, name);
}

py::array as_image_array(py::handle object, const char* name) {
  if (!is_plain_array(object) && bands_of(object).contains("P")) {
    throw InputError(InputError::Kind::encoding,
                     std::string(name) +
                         " has a palette, and its indices say nothing of its colours",
                     {"give image.convert('RGB')"});
  }
  return as_array(object, name);
}

AnyView view_of(const py::array& array, const char* name) {
  const auto rank = static_cast<std::size_t>(array.ndim());
  if (rank > 3) {
    throw InputError(InputError::Kind::other,
                     std::string(name) + " has the shape " + text_of(array.attr("shape")),
                     {"give at most 3 axes, without a batch or channel axis",
                      "take the argmax of logits over the classes",
                      "give a batch to a scorer's update_batch()"});
  }
  std::array<Index, 3> shape{};
  std::array<Index, 3> strides{};
  std::copy_n(array.shape(), rank, shape.begin());
  std::copy_n(array.strides(), rank, strides.begin());
  const py::dtype type = array.dtype();
  return {array.data(),
          {kind_of(type).value_or(NumberKind::boolean), static_cast<int>(type.itemsize())},
          Dims(std::span(shape).first(rank)),
          Dims(std::span(strides).first(rank))};
}

HeldMask::HeldMask(py::handle object, const char* name)
    : owner_(py::reinterpret_borrow<py::object>(object)) {
  // Asking whether it is an array would import NumPy, which scoring files does without.
  if (PyObject_CheckBuffer(object.ptr()) == 0) {
    if (py::isinstance<py::dict>(object)) {
      object = owner_ = py::cast(rle_mask(object, name));
    }
    if (py::isinstance<Reference>(object)) {
      mask_.emplace(object.cast<const Reference&>());
      return;
    }
    if (py::isinstance<HeldSoftMask>(object)) {
      mask_.emplace(object.cast<const HeldSoftMask&>().mask);
      return;
    }
    if (py::isinstance<PackedMask>(object)) {
      mask_.emplace(object.cast<const PackedMask&>());
      return;
    }
  }
  py::array array = as_mask_array(object, name);
  mask_.emplace(view_of(array, name));
  owner_ = std::move(array);
}

HeldMask HeldMask::optional(py::handle object, const char* name) {
  return object.is_none() ? HeldMask() : HeldMask(object, name);
}

void wrong_type(const std::string& name, const char* expected, py::handle got) {
  throw py::type_error(name + " must be " + expected + ", got " +
                       text_of(py::module_::import("reprlib").attr("repr")(got)));
}

double to_number(py::handle object, const std::string& name) {
  const double number = PyFloat_AsDouble(object.ptr());
  if (PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    wrong_type(name, "a number", object);
  }
  return number;
}

Index to_integer(py::handle object, const std::string& name) {
  const Index number = PyLong_AsLongLong(object.ptr());
  if (PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    wrong_type(name, "a whole number of at most 64 bits", object);
  }
  return number;
}

std::vector<Label> to_labels(py::handle object, const char* name) {
  std::vector<Label> labels;
  const auto add = [&](py::handle value) {
    // Float masks give their labels as floats, as from numpy.unique.
    const bool whole_float = !py::hasattr(value, "__index__") && py::hasattr(value, "is_integer") &&
                             value.attr("is_integer")().cast<bool>();
    labels.push_back(to_integer(
        whole_float ? value.attr("__int__")() : py::reinterpret_borrow<py::object>(value), name));
  };
  if (!is_collection(object)) {
    add(object);
    return labels;
  }
  for (const py::handle value : object) {
    add(value);
  }
  return labels;
}

Spacing to_spacing(py::handle object) {
  if (object.is_none()) {
    return {};
  }
  if (!is_collection(object)) {
    return {to_number(object, "spacing")};
  }
  std::vector<double> sizes;
  for (const py::handle size : object) {
    sizes.push_back(to_number(size, "spacing"));
  }
  if (sizes.empty() || sizes.size() > 3) {
    refuse_option("spacing has " + std::to_string(sizes.size()) + " values",
                  "give one per axis, or a single value");
  }
  return Spacing(sizes);
}

int to_threads(py::handle object) {
  if (object.is_none()) {
    return all_threads;
  }
  const Index threads = to_integer(object, "threads");
  if (threads < 1) {
    refuse_option("threads is " + std::to_string(threads),
                  "give a positive number, or None for all");
  }
  return static_cast<int>(std::min<Index>(threads, std::numeric_limits<int>::max()));
}

py::tuple to_tuple(const Dims& shape) { return py::cast(std::vector(shape.begin(), shape.end())); }

} // namespace maskgauge::python
