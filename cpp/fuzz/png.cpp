// libFuzzer target. The input is tried as a whole file, as chunks that are given right checksums,
// and after a header of three bytes as a compressed stream and as inflated rows.
#include <maskgauge/png.hpp>

#include <cstdlib>

namespace {
namespace mg = maskgauge;
using Bytes = std::span<const std::uint8_t>;
using File = std::vector<std::uint8_t>;

void append_big_endian(File& file, std::size_t number) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    file.push_back(static_cast<std::uint8_t>(number >> shift));
  }
}

void append_chunk(File& file, const char* name, Bytes data) {
  append_big_endian(file, data.size());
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

File signature() { return {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'}; }

/// Each chunk of the input is a byte that picks a name, a byte of length, and the data.
File with_checksums(Bytes input) {
  constexpr std::array names{"IHDR", "PLTE", "IDAT", "acTL", "IEND", "tRNS"};
  File file = signature();
  while (input.size() >= 2 && input.size() - 2 >= input[1]) {
    append_chunk(file, names[input[0] % names.size()], input.subspan(2, input[1]));
    input = input.subspan(std::size_t{2} + input[1]);
  }
  return file;
}

struct Form {
  std::uint8_t depth;
  std::uint8_t type;
  std::size_t bits; ///< a pixel
};

File around(Bytes stream, std::size_t height, std::size_t width, const Form& form) {
  File header;
  append_big_endian(header, width);
  append_big_endian(header, height);
  header.insert(header.end(), {form.depth, form.type, 0, 0, 0});
  File file = signature();
  append_chunk(file, "IHDR", header);
  append_chunk(file, "PLTE", File(3));
  append_chunk(file, "IDAT", stream);
  append_chunk(file, "IEND", {});
  return file;
}

/// A zlib stream of one block that is not compressed.
File stored(Bytes rows) {
  const auto low = static_cast<std::uint8_t>(rows.size());
  const auto high = static_cast<std::uint8_t>(rows.size() >> 8);
  File stream{
      0x78, 1, 1, low, high, static_cast<std::uint8_t>(~low), static_cast<std::uint8_t>(~high)};
  std::size_t sum = 1;
  std::size_t sum_of_sums = 0;
  for (const std::uint8_t byte : rows) {
    stream.push_back(byte);
    sum = (sum + byte) % 65521;
    sum_of_sums = (sum_of_sums + sum) % 65521;
  }
  append_big_endian(stream, sum_of_sums << 16 | sum);
  return stream;
}

/// False if it is refused. The objects and the zeros of a mask must add up to the image.
bool read(Bytes file) {
  static mg::PngDecoder decoder;
  try {
    if (const auto png = decoder.decode(file)) {
      mg::Index area = 0;
      for (const mg::Label value : png->mask.values()) {
        area += png->mask.area(value);
      }
      const mg::Index pixels = png->mask.shape()[0] * png->mask.shape()[1];
      if (area > pixels || png->has_zero != (area < pixels)) {
        std::abort();
      }
    }
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Bytes input(data, size);
  read(input);
  read(with_checksums(input));
  if (size < 3 || size > 0xffff) {
    return 0;
  }
  constexpr std::array<Form, 9> forms{{{1, 0, 1},
                                       {2, 3, 2},
                                       {4, 0, 4},
                                       {8, 0, 8},
                                       {8, 3, 8},
                                       {16, 0, 16},
                                       {8, 4, 16},
                                       {8, 2, 24},
                                       {8, 6, 32}}};
  const Form& form = forms[input[0] % forms.size()];
  const std::size_t width = input[1] + std::size_t{1};
  File stream{0x78, 1};
  stream.insert(stream.end(), input.begin() + 3, input.end());
  read(around(stream, std::size_t{1} << (input[2] % 12), width, form));

  const std::size_t stride = 1 + (width * form.bits + 7) / 8;
  const std::size_t height = (size - 3) / stride;
  File rows(input.end() - static_cast<std::ptrdiff_t>(height * stride), input.end());
  for (std::size_t y = 0; y < height; ++y) {
    rows[y * stride] %= 5;
  }
  if (height > 0 && !read(around(stored(rows), height, width, form))) {
    std::abort();
  }
  return 0;
}
