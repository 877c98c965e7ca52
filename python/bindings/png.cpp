#include "convert.hpp"

#include <maskgauge/png.hpp>

namespace maskgauge::python {
namespace {

std::span<const std::uint8_t> span_of(const py::bytes& bytes) {
  const std::string_view view = bytes;
  return {reinterpret_cast<const std::uint8_t*>(view.data()), view.size()};
}

py::bytes bytes_of(const std::vector<std::uint8_t>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Calls `work`, without the GIL where there are enough bytes to repay the handover.
template <class Work> auto over_bytes(std::size_t count, Work work) {
  std::optional<py::gil_scoped_release> release;
  if (count > 16384) {
    release.emplace();
  }
  return work();
}

py::object decode_png(const py::bytes& file, const py::object& decompressobj, Index piece_size) {
  const auto bytes = span_of(file);
  const auto png = over_bytes(bytes.size(), [&] { return parse_png(bytes); });
  if (!png) {
    return py::none();
  }
  PngRows rows(*png);
  const py::object inflater = decompressobj();
  const py::object decompress = inflater.attr("decompress");
  for (py::object input = bytes_of(png->compressed);; input = inflater.attr("unconsumed_tail")) {
    // One byte more than is due takes the inflater to the stream's checksum.
    const py::bytes piece = decompress(input, std::min(piece_size, rows.remaining() + 1));
    const auto inflated = span_of(piece);
    over_bytes(inflated.size(), [&] { rows.feed(inflated); });
    if (inflater.attr("eof").cast<bool>()) {
      break;
    }
    if (inflated.empty()) {
      throw std::invalid_argument("the PNG is truncated: its compressed data end early");
    }
  }
  const bool has_zero = rows.has_zero();
  return py::make_tuple(std::move(rows).finish(), bytes_of(png->palette), has_zero);
}

const Topic topic([](py::module_& module) { module.def("decode_png", &decode_png); });

} // namespace
} // namespace maskgauge::python
