#include "codecs/rle.hpp"

#include <charconv>
#include <optional>
#include <utility>

namespace maskgauge {
namespace {

[[noreturn]] void refuse(const std::string& cause) {
  throw std::invalid_argument("the RLE's " + cause + "; encode the mask again");
}

[[noreturn]] void refuse_run(Index length) {
  refuse("counts hold a run of " + std::to_string(length) + " pixels");
}

Index checked_run(Index length) {
  if (static_cast<std::uint64_t>(length) > max_pixels) {
    refuse_run(length);
  }
  return length;
}

unsigned digit_of(char character) { return unsigned{static_cast<unsigned char>(character)} - '0'; }

/// The value of a digit below 32, which is a whole number by itself.
Index short_number(unsigned digit) { return Index{digit ^ 16} - 16; }

char take_escaped(const char*& next, const char* end) {
  if (next < end && *next == '\\') {
    return *next++;
  }
  // Some JSON writers spell <, = and > by their code.
  unsigned char code = 0;
  if (end - next >= 5 && *next == 'u') {
    std::from_chars(next + 1, next + 5, code, 16);
    next += 5;
  }
  return static_cast<char>(code);
}

/// Each character, less '0', holds five bits, lowest first, and a sixth that says more follow.
/// Returns the number and where it ends.
template <bool escaped>
std::pair<Index, const char*> take_number(const char* next, const char* end) {
  constexpr int most_bits = 35;
  Index number = 0;
  for (int bits = 0; bits < most_bits && next < end; bits += 5) {
    const char character = *next++;
    const unsigned digit =
        digit_of(escaped && character == '\\' ? take_escaped(next, end) : character);
    if (digit < 32) {
      return {number + short_number(digit) * (Index{1} << bits), next};
    }
    if (digit >= 64) {
      refuse("counts hold a character outside 0 to o");
    }
    number |= Index{digit & 31} << bits;
  }
  refuse("counts hold a number that does not end");
}

/// Calls visit(gap, length) for each run of the object and the background before it. Returns the
/// background after the last, if the text has that.
template <bool escaped, class Visit>
std::optional<Index> for_each_pair(std::string_view text, Visit visit) {
  const char* next = text.data();
  const char* const end = next + text.size();
  const auto take = [&] {
    // Most numbers have one character or two. A backslash may start an escape.
    const unsigned first = digit_of(next[0]);
    if (first < 32) {
      ++next;
      return short_number(first);
    }
    if (first < 64 && next[0] != '\\' && end - next >= 2 && digit_of(next[1]) < 32) {
      next += 2;
      return Index{first & 31} + 32 * short_number(digit_of(next[-1]));
    }
    const auto [number, after] = take_number<escaped>(next, end);
    next = after;
    return number;
  };
  Index gap = 0;
  Index length = 0;
  // From the fourth on, a number is the change from the last run of its kind.
  for (int pair = 0; next < end; pair = std::min(pair + 1, 2)) {
    gap = checked_run((pair > 1 ? gap : 0) + take());
    if (next == end) {
      return gap;
    }
    length = checked_run(length + take());
    visit(gap, length);
    // Along a smooth edge, each change takes one character.
    for (; pair > 0 && end - next >= 2; next += 2) {
      const unsigned first = digit_of(next[0]);
      const unsigned second = digit_of(next[1]);
      if ((first | second) >= 32) {
        break;
      }
      gap += short_number(first);
      length += short_number(second);
      if (static_cast<std::uint64_t>(gap | length) > max_pixels) {
        refuse_run(gap < 0 || gap > max_pixels ? gap : length);
      }
      visit(gap, length);
    }
  }
  return {};
}

/// Turns lengths into places. `read` calls its argument with each gap and length, and returns the
/// background that is left.
template <class Read> void write_runs(RunMask& out, std::size_t most_counts, Read read) {
  out.runs.resize(most_counts / 2 + 1);
  RunMask::Run* next = out.runs.data();
  Index total = 0;
  const Index rest = read([&](Index gap, Index length) {
    const Index begin = total + gap;
    total = begin + length;
    *next = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(total)};
    next += static_cast<int>(length > 0);
  });
  out.runs.resize(static_cast<std::size_t>(next - out.runs.data()));
  if (total + rest != out.height * out.width) {
    out.runs.clear();
    refuse("runs add up to " + std::to_string(total + rest) + " pixels, but its size " +
           std::to_string(out.height) + " x " + std::to_string(out.width) + " has " +
           std::to_string(out.height * out.width));
  }
}

template <bool escaped> void read_compressed(std::string_view text, RunMask& out) {
  write_runs(out, text.size(),
             [&](auto add) { return for_each_pair<escaped>(text, add).value_or(0); });
}

} // namespace

std::vector<Index> parse_rle_counts(std::string_view text) {
  std::vector<Index> counts;
  const auto add = [&](Index gap, Index length) { counts.insert(counts.end(), {gap, length}); };
  if (const std::optional<Index> rest = for_each_pair<false>(text, add)) {
    counts.push_back(*rest);
  }
  return counts;
}

void read_rle(std::span<const Index> counts, RunMask& out) {
  write_runs(out, counts.size(), [&](auto add) {
    for (std::size_t place = 0; place + 1 < counts.size(); place += 2) {
      add(checked_run(counts[place]), checked_run(counts[place + 1]));
    }
    return counts.size() % 2 != 0 ? checked_run(counts.back()) : 0;
  });
}

void read_rle(std::string_view compressed_counts, RunMask& out) {
  read_compressed<false>(compressed_counts, out);
}

void detail::read_escaped_rle(std::string_view compressed_counts, RunMask& out) {
  read_compressed<true>(compressed_counts, out);
}

PackedMask decode_rle(Index height, Index width, std::span<const RleObject> objects) {
  std::vector<RunMask> masks;
  std::vector<Label> labels;
  for (const auto& [label, counts] : objects) {
    masks.emplace_back().reset(height, width);
    read_rle(counts, masks.back());
    labels.push_back(label);
  }
  return pack_runs(height, width, masks, labels);
}

} // namespace maskgauge
