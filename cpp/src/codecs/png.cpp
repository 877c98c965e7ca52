// The chunks of a PNG file (ISO/IEC 15948, sections 5 and 11).
#include <maskgauge/png.hpp>

#include "codecs/file_limits.hpp"
#include "codecs/png_rows.hpp"

#include <bit>
#include <string_view>
#include <utility>

namespace maskgauge {
using namespace detail;

namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr std::array<std::uint8_t, 8> signature{0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
constexpr std::size_t chunk_overhead = 12; // length, name and CRC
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
    throw std::invalid_argument(damage);
  }
}

struct Chunk {
  std::string_view name;
  Bytes data;
};

Chunk take_chunk(Bytes& rest) {
  require(rest.size() >= chunk_overhead && big_endian(rest) <= rest.size() - chunk_overhead,
          "it is truncated");
  const Bytes checked = rest.subspan(4, std::size_t{4} + big_endian(rest));
  rest = rest.subspan(4 + checked.size());
  require(crc_of(checked) == big_endian(rest), "a checksum is wrong");
  rest = rest.subspan(4);
  return {{reinterpret_cast<const char*>(checked.data()), 4}, checked.subspan(4)};
}

PngLayout layout_of(Bytes header) {
  constexpr std::array channels_of_type{1, 0, 3, 1, 2, 0, 4};
  const std::uint8_t depth = header[8];
  const std::uint8_t type = header[9];
  const PngLayout layout{big_endian(header.subspan(4)), big_endian(header), depth,
                         type < channels_of_type.size() ? channels_of_type[type] : 0,
                         type == palette_type};
  const bool known_depth = std::has_single_bit(depth) && depth >= (layout.channels > 1 ? 8 : 1) &&
                           depth <= (layout.has_palette ? 8 : 16);
  const bool known_methods = header[10] == 0 && header[11] == 0 && header[12] <= 1;
  require(known_depth && known_methods && layout.channels > 0 && layout.height > 0 &&
              layout.width > 0,
          "its header is not valid");
  return layout;
}

/// The chunks that bear on a mask, but for the pixels.
struct Chunks {
  PngLayout layout{};
  Bytes palette{};
  Bytes transparency{};
  bool is_interlaced = false;
  bool is_animated = false;
};

Chunks read_chunks(Bytes file, std::vector<std::uint8_t>& compressed) {
  require(file.size() >= signature.size() && std::ranges::equal(file.first(8), signature),
          "it lacks the signature");
  Bytes rest = file.subspan(signature.size());
  const auto [first_name, header] = take_chunk(rest);
  require(first_name == "IHDR" && header.size() == 13, "it has no header");
  Chunks chunks{.layout = layout_of(header), .is_interlaced = header[12] != 0};
  compressed.clear();
  for (Chunk chunk = take_chunk(rest); chunk.name != "IEND"; chunk = take_chunk(rest)) {
    if (chunk.name == "IDAT") {
      compressed.insert(compressed.end(), chunk.data.begin(), chunk.data.end());
    } else if (chunk.name == "PLTE" && chunks.layout.has_palette) {
      chunks.palette = chunk.data;
    } else if (chunk.name == "tRNS") {
      chunks.transparency = chunk.data;
    } else if (chunk.name == "acTL") {
      chunks.is_animated = true;
    }
  }
  require(!chunks.layout.has_palette || (!chunks.palette.empty() && chunks.palette.size() % 3 == 0),
          "it has no whole palette");
  return chunks;
}

/// Names the format in the errors of `read`, each of which is some damage.
template <class Read> auto reporting_damage(Read read) {
  try {
    return read();
  } catch (const std::invalid_argument& damage) {
    throw std::invalid_argument(std::string("the PNG is damaged: ") + damage.what());
  }
}

} // namespace

struct PngDecoder::Memory {
  /// Reads the zlib stream (RFC 1950). Stops with false at a pixel that is not opaque.
  bool read_pixels(const PngLayout& layout) {
    const std::size_t size = compressed.size();
    compressed.resize(size + BitStream::padding);
    const bool is_deflated = (compressed[0] & 0x8f) == 8 && (compressed[1] & 0x20) == 0;
    require(size >= 2 && is_deflated && (compressed[0] << 8 | compressed[1]) % 31 == 0,
            "its compressed data have no valid header");
    return rows.read(layout, Bytes(compressed).subspan(2, size - 2));
  }

  std::vector<std::uint8_t> compressed;
  PngRows rows;
};

PngDecoder::PngDecoder() : memory_(std::make_unique<Memory>()) {}
PngDecoder::PngDecoder(PngDecoder&&) noexcept = default;
PngDecoder& PngDecoder::operator=(PngDecoder&&) noexcept = default;
PngDecoder::~PngDecoder() = default;

std::optional<PngMask> PngDecoder::decode(Bytes file) {
  const Chunks chunks = reporting_damage([&] { return read_chunks(file, memory_->compressed); });
  const PngLayout& layout = chunks.layout;
  checked_file_shape(layout.height, layout.width);
  if (chunks.is_interlaced || chunks.is_animated || (layout.depth == 16 && layout.channels > 1) ||
      !reporting_damage([&] { return memory_->read_pixels(layout); })) {
    return std::nullopt;
  }
  return PngMask{memory_->rows.take_mask(),
                 memory_->rows.has_zero(),
                 layout.channels >= 3,
                 layout.depth,
                 {chunks.palette.begin(), chunks.palette.end()},
                 {chunks.transparency.begin(), chunks.transparency.end()}};
}

} // namespace maskgauge
