// The chunks of a PNG file (ISO/IEC 15948, sections 5 and 11).
#include <maskgauge/png.hpp>

#include "codecs/file_limits.hpp"

#include <utility>

namespace maskgauge {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr std::array<std::uint8_t, 8> signature{0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
constexpr std::size_t chunk_overhead = 12; // length, name and CRC
constexpr int grey_type = 0;
constexpr int palette_type = 3;

/// Table n advances the CRC over a byte and n zeros, so that eight bytes take one step.
constexpr auto crc_tables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) {
        crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xedb88320 : 0);
      }
      table[byte] = crc;
    }
  }
  return tables;
}();

std::uint32_t crc_of(Bytes bytes) {
  std::uint32_t crc = 0xffffffff;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    const std::uint64_t before = std::exchange(crc, 0);
    for (std::size_t index = 0; index < 8; ++index) {
      crc ^= crc_tables[7 - index][(bytes[index] ^ (before >> (8 * index))) & 0xff];
    }
  }
  for (const std::uint8_t byte : bytes) {
    crc = (crc >> 8) ^ crc_tables[0][(crc ^ byte) & 0xff];
  }
  return ~crc;
}

std::uint32_t big_endian(Bytes bytes) {
  std::uint32_t number = 0;
  for (const std::uint8_t byte : bytes.first(4)) {
    number = number << 8 | byte;
  }
  return number;
}

void require(bool condition, const char* damage) {
  if (!condition) {
    throw std::invalid_argument(std::string("the PNG is ") + damage);
  }
}

struct Chunk {
  std::string name;
  Bytes data;
};

Chunk take_chunk(Bytes& rest) {
  require(rest.size() >= chunk_overhead && big_endian(rest) <= rest.size() - chunk_overhead,
          "truncated");
  const Bytes checked = rest.subspan(4, std::size_t{4} + big_endian(rest));
  rest = rest.subspan(4 + checked.size());
  require(crc_of(checked) == big_endian(rest), "damaged: a checksum is wrong");
  rest = rest.subspan(4);
  return {{checked.begin(), checked.begin() + 4}, checked.subspan(4)};
}

} // namespace

std::optional<PngFile> parse_png(Bytes file) {
  require(file.size() >= signature.size() && std::ranges::equal(file.first(8), signature),
          "damaged: it lacks the signature");
  Bytes rest = file.subspan(signature.size());
  const auto [first_name, header] = take_chunk(rest);
  require(first_name == "IHDR" && header.size() == 13, "damaged: it has no header");
  PngFile png{big_endian(header.subspan(4)), big_endian(header), header[8]};
  detail::checked_file_shape(png.height, png.width);
  const int type = header[9];
  bool narrow = (type == grey_type || type == palette_type) &&
                std::ranges::max(header.subspan(10)) == 0; // the one method of each, no interlacing

  for (Chunk chunk = take_chunk(rest); chunk.name != "IEND"; chunk = take_chunk(rest)) {
    if (chunk.name == "acTL") {
      narrow = false;
    } else if (chunk.name == "PLTE" && type == palette_type) {
      png.palette.assign(chunk.data.begin(), chunk.data.end());
    } else if (chunk.name == "IDAT" && narrow) {
      png.compressed.insert(png.compressed.end(), chunk.data.begin(), chunk.data.end());
    }
  }
  if (!narrow) {
    return std::nullopt;
  }
  require(type == grey_type || (!png.palette.empty() && png.palette.size() % 3 == 0),
          "damaged: it has no whole palette");
  return png;
}

} // namespace maskgauge
