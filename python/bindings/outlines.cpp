// What pictures of errors are made from.
#include "convert.hpp"

#include <maskgauge/crop.hpp>
#include <maskgauge/outlines.hpp>

namespace maskgauge::python {
namespace {

const Topic outlines_topic([](py::module_& module) {
  module.def("outlines", [](const PackedMask& reference, const PackedMask& prediction,
                            py::handle labels, std::optional<Label> void_label,
                            const std::optional<PackedMask>& valid) {
    const std::vector<Label> drawn = to_labels(labels, "labels");
    std::vector<SliceOutlines> slices;
    {
      const Unlocked unlocked;
      slices = outlines(reference, prediction, drawn, void_label, valid);
    }
    py::list result;
    for (const SliceOutlines& each : slices) {
      result.append(py::make_tuple(py::bytes(each.reference), py::bytes(each.prediction),
                                   py::bytes(each.ignored), each.found, each.added, each.missed));
    }
    return result;
  });

  module.def("bounds_of", [](const PackedMask& mask) -> py::object {
    const std::optional<Bounds> bounds = bounds_of(mask);
    return bounds ? py::object(py::make_tuple(to_tuple(bounds->begin), to_tuple(bounds->end)))
                  : py::none();
  });
  module.def("crop", [](const PackedMask& mask, const std::vector<Index>& begin,
                        const std::vector<Index>& end) {
    const Unlocked unlocked;
    return crop(mask, {Dims(begin), Dims(end)});
  });
});

} // namespace
} // namespace maskgauge::python
