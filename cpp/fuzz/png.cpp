// libFuzzer target. The input is tried as a whole file, as chunks that are given right checksums,
// and as a header of four bytes followed by inflated rows.
#include <maskgauge/png.hpp>

#include <cstdlib>

namespace {
namespace mg = maskgauge;
using Bytes = std::span<const std::uint8_t>;

void append_big_endian(std::vector<std::uint8_t>& file, std::uint32_t number) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    file.push_back(static_cast<std::uint8_t>(number >> shift));
  }
}

/// Each chunk of the input is a byte that picks a name, a byte of length, and the data.
std::vector<std::uint8_t> with_checksums(Bytes input) {
  constexpr std::array names{"IHDR", "PLTE", "IDAT", "acTL", "IEND", "tEXt"};
  std::vector<std::uint8_t> file{0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
  while (input.size() >= 2 && input.size() - 2 >= input[1]) {
    const char* name = names[input[0] % names.size()];
    const Bytes data = input.subspan(2, input[1]);
    input = input.subspan(2 + data.size());
    append_big_endian(file, static_cast<std::uint32_t>(data.size()));
    file.insert(file.end(), name, name + 4);
    file.insert(file.end(), data.begin(), data.end());
    std::uint32_t crc = 0xffffffff;
    for (const std::uint8_t byte : Bytes(file).last(4 + data.size())) {
      crc ^= byte;
      for (int bit = 0; bit < 8; ++bit) {
        crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
      }
    }
    append_big_endian(file, ~crc);
  }
  return file;
}

void read_file(Bytes file) {
  if (const auto png = mg::parse_png(file)) {
    mg::PngRows rows(*png);
    rows.feed(png->compressed);
    static_cast<void>(std::move(rows).finish());
  }
}

void read_rows(Bytes input) {
  if (input.size() < 4) {
    return;
  }
  mg::PngFile png{1, input[0] + 1, 1 << (input[1] % 5)};
  png.palette.resize(input[2] % 2 == 0 ? 0 : 3);
  const std::size_t piece_size = input[3] + std::size_t{1};
  const auto stride = static_cast<std::size_t>(mg::PngRows(png).remaining());
  png.height = static_cast<mg::Index>((input.size() - 4) / stride);
  mg::PngRows rows(png);
  Bytes rest = input.last(static_cast<std::size_t>(rows.remaining()));
  while (!rest.empty()) {
    const Bytes part = rest.first(std::min(piece_size, rest.size()));
    // A copy, so that the sanitizer sees a read past the piece.
    rows.feed(std::vector(part.begin(), part.end()));
    rest = rest.subspan(part.size());
  }
  const bool has_zero = rows.has_zero();
  const mg::PackedMask mask = std::move(rows).finish();
  mg::Index area = 0;
  for (const mg::Label value : mask.values()) {
    area += mask.area(value);
  }
  if (has_zero != (area < png.height * png.width)) {
    std::abort();
  }
}

bool accepted(void (*read)(Bytes), Bytes input) {
  try {
    read(input);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Bytes input(data, size);
  accepted(read_file, input);
  accepted(read_file, with_checksums(input));
  accepted(read_rows, input);
  return 0;
}
