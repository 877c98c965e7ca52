#include "convert.hpp"

#include <maskgauge/packed_tools.hpp>

#include <map>

namespace maskgauge::python {
namespace {

PackedMask pack(py::handle mask) {
  const HeldMask held(mask, "mask");
  const Mask& source = held;
  const Unlocked unlocked;
  return source.view() != nullptr ? PackedMask(*source.view()) : source.packed();
}

template <class T> py::array unpack_as(const PackedMask& mask) {
  py::array dense = new_array<T>(mask.shape());
  const View<T> out = writable_view<T>(dense);
  {
    const Unlocked unlocked;
    mask.unpack(out);
  }
  return dense;
}

py::array unpack(const PackedMask& mask, const py::object& dtype = py::str("int64")) {
  const py::dtype type = py::dtype::from_args(dtype);
  if (type.equal(py::dtype::of<std::uint8_t>())) {
    return unpack_as<std::uint8_t>(mask);
  }
  if (type.equal(py::dtype::of<std::uint16_t>())) {
    return unpack_as<std::uint16_t>(mask);
  }
  if (type.equal(py::dtype::of<std::int32_t>())) {
    return unpack_as<std::int32_t>(mask);
  }
  if (!type.equal(py::dtype::of<Label>())) {
    wrong_type("dtype", "uint8, uint16, int32 or int64", dtype);
  }
  return unpack_as<Label>(mask);
}

template <auto combine> PackedMask combine_masks(const std::vector<PackedMask>& masks) {
  const Unlocked unlocked;
  return combine(masks);
}

const Topic mask_topic([](py::module_& module) {
  module.def("as_array", [](py::handle array, const std::string& name) {
    return as_array(array, name.c_str());
  });
  module.def("as_image_array", [](py::handle array) { return as_image_array(array, "image"); });

  py::class_<PackedMask>(module, "PackedMask")
      .def(py::init(&pack), py::arg("mask"))
      .def_property_readonly("shape", [](const PackedMask& self) { return to_tuple(self.shape()); })
      .def_property_readonly("values",
                             [](const PackedMask& self) {
                               const auto values = self.values();
                               return py::tuple(
                                   py::cast(std::vector(values.begin(), values.end())));
                             })
      .def_property_readonly("nbytes", stored_bytes)
      .def("area", &PackedMask::area)
      .def("erased", erased)
      .def("relabeled",
           [](const PackedMask& self, const std::vector<std::pair<Label, Label>>& mapping) {
             return self.relabeled(mapping);
           })
      .def("relabeled",
           [](const PackedMask& self, const std::map<Label, Label>& mapping) {
             return self.relabeled(
                 std::vector<std::pair<Label, Label>>(mapping.begin(), mapping.end()));
           })
      .def("unpack", unpack, py::arg("dtype") = "int64")
      .def_static("concatenated", combine_masks<PackedMask::concatenated>)
      .def_static("united", combine_masks<PackedMask::united>);

  py::class_<Reference>(module, "Reference",
                        R"(A reference that is read once, for scoring many predictions.

It keeps its share of each score's work between calls, and goes wherever a reference array does.

Args:
    mask: A binary mask or a label image. It is copied.

Examples:
    >>> from maskgauge import Reference, score
    >>> kept = Reference([[1, 1]])
    >>> [score(kept, each)["iou"] for each in ([[1, 1]], [[1, 0]])]
    [1.0, 0.5]
)")
      .def(py::init([](py::handle mask) { return Reference(pack(mask)); }), py::arg("mask"))
      .def_property_readonly("mask", &Reference::mask)
      .def_property_readonly("shape",
                             [](const Reference& self) { return to_tuple(self.mask().shape()); })
      .def(py::pickle([](const Reference& self) { return py::make_tuple(unpack(self.mask())); },
                      [](const py::tuple& state) { return Reference(pack(state[0])); }));
});

} // namespace
} // namespace maskgauge::python
