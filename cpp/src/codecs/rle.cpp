#include "codecs/rle.hpp"

#include <charconv>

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

/// The numbers of a compressed string. Each character, less '0', holds five bits, lowest first, and
/// a sixth that says more follow.
template <bool escaped> class Numbers {
public:
  explicit Numbers(std::string_view text) : next_(text.data()), end_(next_ + text.size()) {}

  [[nodiscard]] bool done() const { return next_ == end_; }

  Index take() {
    if (const unsigned digit = digit_of(*next_); digit < 32) [[likely]] {
      ++next_;
      return Index{digit ^ 16} - 16;
    }
    constexpr int most_bits = 35;
    Index number = 0;
    for (int bits = 5; bits <= most_bits && !done(); bits += 5) {
      const unsigned digit = digit_of(take_character());
      if (digit >= 64) {
        refuse("counts hold a character outside 0 to o");
      }
      number |= Index{digit & 31} << (bits - 5);
      if ((digit & 32) == 0) {
        return (digit & 16) != 0 ? number - (Index{1} << bits) : number;
      }
    }
    refuse("counts hold a number that does not end");
  }

private:
  static unsigned digit_of(char character) {
    return unsigned{static_cast<unsigned char>(character)} - '0';
  }

  char take_character() {
    const char character = *next_++;
    if (!escaped || character != '\\') {
      return character;
    }
    if (!done() && *next_ == '\\') {
      return *next_++;
    }
    // Some JSON writers spell <, = and > by their code.
    unsigned char code = 0;
    if (end_ - next_ >= 5 && *next_ == 'u') {
      std::from_chars(next_ + 1, next_ + 5, code, 16);
      next_ += 5;
    }
    return static_cast<char>(code);
  }

  const char* next_;
  const char* end_;
};

/// Calls visit(gap, length) for each run of the object and the background before it.
template <bool escaped, class Visit> void for_each_pair(std::string_view text, Visit visit) {
  Numbers<escaped> numbers(text);
  Index gap = 0;
  Index length = 0;
  // From the fourth on, a number is the change from the last run of its kind.
  for (Index pair = 0; !numbers.done(); ++pair) {
    gap = checked_run((pair > 1 ? gap : 0) + numbers.take());
    if (numbers.done()) {
      visit(gap, std::optional<Index>());
      return;
    }
    length = checked_run(length + numbers.take());
    visit(gap, std::optional(length));
  }
}

/// Turns lengths into places, and checks their sum at the end.
class RunWriter {
public:
  RunWriter(RunMask& out, std::size_t most_counts) : out_(out) {
    out.runs.resize(most_counts / 2 + 1);
    next_ = out.runs.data();
  }

  void add(Index gap, Index length) {
    const Index begin = total_ + gap;
    total_ = begin + length;
    *next_ = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(total_)};
    next_ += static_cast<int>(length > 0);
  }

  void finish() {
    out_.runs.resize(static_cast<std::size_t>(next_ - out_.runs.data()));
    if (total_ != out_.height * out_.width) {
      out_.runs.clear();
      refuse("runs add up to " + std::to_string(total_) + " pixels, but its size " +
             std::to_string(out_.height) + " x " + std::to_string(out_.width) + " has " +
             std::to_string(out_.height * out_.width));
    }
  }

private:
  RunMask& out_;
  RunMask::Run* next_;
  Index total_ = 0;
};

template <bool escaped> void read_compressed(std::string_view text, RunMask& out) {
  RunWriter writer(out, text.size());
  for_each_pair<escaped>(
      text, [&](Index gap, std::optional<Index> length) { writer.add(gap, length.value_or(0)); });
  writer.finish();
}

} // namespace

std::vector<Index> parse_rle_counts(std::string_view text) {
  std::vector<Index> counts;
  for_each_pair<false>(text, [&](Index gap, std::optional<Index> length) {
    counts.push_back(gap);
    if (length) {
      counts.push_back(*length);
    }
  });
  return counts;
}

void read_rle(std::span<const Index> counts, RunMask& out) {
  RunWriter writer(out, counts.size());
  for (std::size_t place = 0; place < counts.size(); place += 2) {
    const Index gap = checked_run(counts[place]);
    writer.add(gap, place + 1 < counts.size() ? checked_run(counts[place + 1]) : 0);
  }
  writer.finish();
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
