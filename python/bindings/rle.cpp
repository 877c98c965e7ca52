#include "rle.hpp"

#include <maskgauge/rle.hpp>

namespace maskgauge::python {
namespace {

struct Rle {
  std::vector<Index> size;
  std::vector<Index> counts;
};

Rle to_rle(py::handle rle) {
  if (!py::isinstance<py::dict>(rle) || !rle.contains("size") || !rle.contains("counts")) {
    throw std::invalid_argument("an RLE must be a dict with the keys 'size' and 'counts'");
  }
  const py::object counts = rle["counts"];
  const bool compressed = py::isinstance<py::str>(counts) || py::isinstance<py::bytes>(counts);
  Rle result{to_labels(rle["size"], "the RLE's size"),
             compressed ? parse_rle_counts(counts.cast<std::string_view>())
                        : to_labels(counts, "the RLE's counts")};
  if (result.size.size() != 2) {
    throw std::invalid_argument("the RLE's size must be [height, width]");
  }
  return result;
}

/// Without a `size`, the first object's serves.
PackedMask decode(const std::vector<std::pair<Label, py::handle>>& labeled,
                  std::vector<Index> size) {
  std::vector<RleObject> objects;
  for (const auto& [label, object] : labeled) {
    Rle rle = to_rle(object);
    if (size.empty()) {
      size = rle.size;
    }
    if (rle.size != size) {
      throw std::invalid_argument("an RLE has the size " + std::string(py::str(object["size"])) +
                                  " in a frame of " + std::string(py::str(py::cast(size))));
    }
    objects.push_back({label, std::move(rle.counts)});
  }
  if (size.size() != 2) {
    throw std::invalid_argument("the frame has no height and width");
  }
  const Unlocked release;
  return decode_rle(size[0], size[1], objects);
}

const Topic rle_topic([](py::module_& module) { module.def("decode_rle", &decode); });

} // namespace

PackedMask rle_mask(py::handle rle, const char* name) {
  try {
    return decode({{1, rle}}, {});
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::string(name) + ": " + error.what());
  }
}

} // namespace maskgauge::python
