#include "convert.hpp"

#include <maskgauge/file_limits.hpp>
#include <maskgauge/png.hpp>

#include <pybind11/stl/filesystem.h>

#include <fstream>
#include <variant>

namespace maskgauge::python {
namespace {

/// The name of a file, or its contents.
using PngInput = std::variant<std::filesystem::path, std::string_view>;
/// Nothing where Python must look for itself, a mask, or what is wrong.
using PngOutcome = std::variant<std::monostate, PngMask, std::string>;

/// Nothing if it cannot be read or has over `most` bytes. `buffer` only grows.
std::string_view read_whole_file(const std::filesystem::path& path, std::size_t most,
                                 std::string& buffer) {
  constexpr std::size_t first_piece = 1 << 16;
  std::ifstream file;
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.open(path, std::ios::binary);
  std::size_t size = 0;
  while (file) {
    if (size == buffer.size()) {
      std::error_code unknown_size;
      if (size > 0 && std::filesystem::file_size(path, unknown_size) > most) {
        return {};
      }
      buffer.resize(2 * size + first_piece);
    }
    file.read(&buffer[size], static_cast<std::streamsize>(buffer.size() - size));
    size += static_cast<std::size_t>(file.gcount());
  }
  return {buffer.data(), file.eof() ? size : 0};
}

PngOutcome decode_one_png(std::string_view file, PngDecoder& decoder) {
  try {
    if (file.starts_with("\x89PNG")) {
      if (auto png =
              decoder.decode({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()})) {
        return std::move(*png);
      }
    }
    return {};
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

/// Stops early, after one file at least, once the masks may fill some tens of megabytes.
std::vector<PngOutcome> decode_png_inputs(const std::vector<PngInput>& inputs,
                                          std::size_t most_bytes) {
  constexpr Index enough_pixels = 1 << 25;
  constexpr Index enough_bytes = 1 << 20;
  // Fresh memory would cost each batch more in page faults than a small file takes to decode.
  thread_local PngDecoder decoder;
  thread_local std::string buffer;
  std::vector<PngOutcome> outcomes;
  outcomes.reserve(inputs.size());
  Index pixels = 0;
  Index bytes = 0;
  for (const PngInput& input : inputs) {
    const auto* path = std::get_if<std::filesystem::path>(&input);
    const std::string_view file = path != nullptr ? read_whole_file(*path, most_bytes, buffer)
                                                  : std::get<std::string_view>(input);
    if (const auto* png =
            std::get_if<PngMask>(&outcomes.emplace_back(decode_one_png(file, decoder)))) {
      pixels += png->mask.shape()[0] * png->mask.shape()[1];
    }
    bytes += std::ssize(file);
    if (pixels >= enough_pixels || bytes >= enough_bytes) {
      break;
    }
  }
  if (std::ssize(buffer) > 4 * enough_bytes) {
    decoder = PngDecoder();
    std::string().swap(buffer);
  }
  return outcomes;
}

bool same_contents(const PngMask& one, const PngMask& other) {
  const auto facts = [](const PngMask& png) {
    return std::tie(png.has_zero, png.is_colour, png.depth, png.palette, png.transparency);
  };
  return std::ranges::equal(one.mask.values(), other.mask.values()) && facts(one) == facts(other);
}

py::tuple contents_of(const PngMask& png) {
  const auto bytes_of = [](const std::vector<std::uint8_t>& bytes) {
    return py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  const auto values = png.mask.values();
  return py::make_tuple(py::tuple(py::cast(std::vector(values.begin(), values.end()))),
                        png.has_zero, png.is_colour, png.depth, bytes_of(png.palette),
                        bytes_of(png.transparency));
}

/// See _core.pyi. `files` is a tuple, so that no other thread can take its bytes away.
py::list decode_pngs(const py::tuple& files, std::size_t most_bytes) {
  std::vector<PngInput> inputs;
  inputs.reserve(files.size());
  for (const py::handle file : files) {
    if (py::isinstance<py::bytes>(file)) {
      inputs.emplace_back(std::string_view(py::reinterpret_borrow<py::bytes>(file)));
    } else {
      inputs.emplace_back(file.cast<std::filesystem::path>());
    }
  }
  std::vector<PngOutcome> outcomes;
  {
    const Unlocked unlocked;
    outcomes = decode_png_inputs(inputs, most_bytes);
  }
  py::list results;
  const PngMask* previous = nullptr;
  py::tuple contents;
  for (const PngOutcome& outcome : outcomes) {
    if (const auto* png = std::get_if<PngMask>(&outcome)) {
      if (previous == nullptr || !same_contents(*png, *previous)) {
        contents = contents_of(*png);
      }
      previous = png;
      results.append(py::make_tuple(png->mask, contents));
    } else if (const auto* damage = std::get_if<std::string>(&outcome)) {
      results.append(*damage);
    } else {
      results.append(py::none());
    }
  }
  return results;
}

/// Python would hand over the GIL at each system call, which costs more than reading a mask.
py::bytes read_small_file(const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = 1 << 20;
  thread_local std::string buffer;
  std::string_view contents;
  {
    const Unlocked unlocked;
    contents = read_whole_file(path, most_bytes, buffer);
  }
  return {contents.data(), contents.size()};
}

const Topic png_topic([](py::module_& module) {
  module.def("read_small_file", &read_small_file);
  module.def("decode_pngs", &decode_pngs);
  module.def("check_file_shape", [](const std::vector<Index>& shape) { check_file_shape(shape); });
});

} // namespace
} // namespace maskgauge::python
