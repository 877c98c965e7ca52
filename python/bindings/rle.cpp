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

} // namespace

PackedMask rle_mask(py::handle rle, const char* name) {
  try {
    Rle read = to_rle(rle);
    const std::array objects{RleObject{1, std::move(read.counts)}};
    const Unlocked unlocked;
    return decode_rle(read.size[0], read.size[1], objects);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::string(name) + ": " + error.what());
  }
}

} // namespace maskgauge::python
