#include "codecs/file_limits.hpp"

#include <maskgauge/annotations.hpp>

#include <charconv>

namespace maskgauge {
namespace {

constexpr Label ignore_class = 10;
constexpr std::string_view blanks = " \t\r";

void trim(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
  line.remove_suffix(line.size() - (line.find_last_not_of(blanks) + 1));
}

Index take_field(std::string_view& line) {
  Index value = 0;
  const char* const last = line.data() + line.size();
  const char* const first = line.data();
  const auto [end, error] = std::from_chars(first, last, value);
  line.remove_prefix(static_cast<std::size_t>(end - first));
  if (error != std::errc{} || value < 0 || line.find_first_of(blanks) != 0) {
    throw std::invalid_argument(
        "MOTS text has five whole numbers and an RLE on each line, with spaces between them: "
        "frame id class height width counts. Boxes are out of scope");
  }
  trim(line);
  return value;
}

} // namespace

MotsText read_mots_text(std::string_view text, const std::string& file) {
  std::vector<Annotation> entries;
  FrameSize size;
  for (Index number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    trim(line);
    if (line.empty()) {
      continue;
    }
    try {
      Annotation entry{.mask = {}, .frame = take_field(line), .entry = number};
      entry.info.id = take_field(line);
      entry.info.category = take_field(line);
      entry.info.crowd = entry.info.category == ignore_class;
      const FrameSize own{take_field(line), take_field(line)};
      detail::checked_file_shape(own.height, own.width);
      if (!entries.empty() && (own.height != size.height || own.width != size.width)) {
        throw std::invalid_argument("its mask is " + std::to_string(own.height) + " x " +
                                    std::to_string(own.width) + ", but the first line's is " +
                                    std::to_string(size.height) + " x " +
                                    std::to_string(size.width));
      }
      size = own;
      entry.mask = line;
      entries.push_back(entry);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(file + ", line " + std::to_string(number) + ": " + error.what());
    }
  }
  return {{std::move(entries), Annotations::Form::mots, file}, size};
}

} // namespace maskgauge
