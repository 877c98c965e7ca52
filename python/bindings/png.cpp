#include "convert.hpp"

#include <maskgauge/png.hpp>

#include <pybind11/stl/filesystem.h>

#include <cerrno>
#include <fstream>

namespace maskgauge::python {
namespace {

std::span<const std::uint8_t> span_of(const py::bytes& bytes) {
  const std::string_view view = bytes;
  return {reinterpret_cast<const std::uint8_t*>(view.data()), view.size()};
}

py::bytes bytes_of(const std::vector<std::uint8_t>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Python would hand over the GIL at each system call, which costs more than reading a mask.
py::bytes read_file(const std::filesystem::path& path) {
  constexpr std::size_t first_piece = 8192;
  std::string bytes;
  int error = 0;
  {
    const Unlocked unlocked;
    errno = 0;
    std::ifstream file(path, std::ios::binary);
    while (file) {
      const std::size_t size = bytes.size();
      bytes.resize(2 * size + first_piece);
      file.read(&bytes[size], static_cast<std::streamsize>(bytes.size() - size));
      bytes.resize(size + static_cast<std::size_t>(file.gcount()));
    }
    if (!file.eof()) {
      error = errno != 0 ? errno : EIO;
    }
  }
  if (error != 0) {
    errno = error;
    PyErr_SetFromErrno(PyExc_OSError);
    throw py::error_already_set();
  }
  return bytes;
}

/// Calls `work`, without the GIL where there are enough bytes to repay the handover.
template <class Work> auto over_bytes(std::size_t count, Work work) {
  std::optional<Unlocked> release;
  if (count > 16384) {
    release.emplace();
  }
  return work();
}

/// Feeds all but the last piece, which it returns.
py::bytes inflate(const PngFile& png, const py::object& zlib, Index piece_size, PngRows& rows) {
  // One call copies less and hands over the GIL once, but takes no limit: so it serves only
  // streams too short to do harm at deflate's greatest ratio, 1032.
  constexpr std::size_t harmless = 32768;
  constexpr int window_bits = 15;
  py::object input = bytes_of(png.compressed);
  if (rows.remaining() < piece_size && png.compressed.size() <= harmless) {
    return Unlocked::around(
        [&] { return zlib.attr("decompress")(input, window_bits, rows.remaining() + 1); });
  }
  const py::object inflater = zlib.attr("decompressobj")();
  for (;; input = inflater.attr("unconsumed_tail")) {
    // One byte more than is due takes the inflater to the stream's checksum.
    py::bytes piece = Unlocked::around([&] {
      return inflater.attr("decompress")(input, std::min(piece_size, rows.remaining() + 1));
    });
    if (inflater.attr("eof").cast<bool>()) {
      return piece;
    }
    const auto inflated = span_of(piece);
    if (inflated.empty()) {
      throw std::invalid_argument("the PNG is truncated: its compressed data end early");
    }
    over_bytes(inflated.size(), [&] { rows.feed(inflated); });
  }
}

py::object decode_png(const py::bytes& file, const py::object& zlib, Index piece_size) {
  const auto bytes = span_of(file);
  const auto png = over_bytes(bytes.size(), [&] { return parse_png(bytes); });
  if (!png) {
    return py::none();
  }
  PngRows rows(*png);
  const py::bytes last_piece = inflate(*png, zlib, piece_size, rows);
  const auto inflated = span_of(last_piece);
  bool has_zero = false;
  PackedMask mask = over_bytes(inflated.size(), [&] {
    rows.feed(inflated);
    has_zero = rows.has_zero();
    return std::move(rows).finish();
  });
  return py::make_tuple(std::move(mask), bytes_of(png->palette), has_zero);
}

const Topic png_topic([](py::module_& module) {
  module.def("read_file", &read_file);
  module.def("decode_png", &decode_png);
});

} // namespace
} // namespace maskgauge::python
