// The host's JSON library parses the document and leaves each `segmentation` as text. Its numbers
// are most of a file, and are read here, on any thread, straight into runs.
#include "codecs/rle.hpp"

#include <charconv>
#include <cmath>
#include <locale>
#include <optional>
#include <sstream>

namespace maskgauge {
namespace {

[[noreturn]] void refuse_form(const char* expected) { throw std::invalid_argument(expected); }

constexpr const char* any_form = "a segmentation must be an RLE or a list of polygons";
constexpr const char* rle_form = "an RLE must be a dict with the keys 'size' and 'counts'";
constexpr const char* size_form = "the RLE's size must be [height, width], in whole numbers";
constexpr const char* counts_form = "the RLE's counts must be a string or a list of whole numbers";
constexpr const char* polygon_form = "a polygon must be a list of finite numbers: x, y, x, y, ...";

/// Where the number ends, or null.
const char* parse_double(const char* first, const char* last, double& value) {
  // Up to 15 digits and their power of ten are exact doubles, so one division rounds rightly.
  static constexpr std::array<double, 16> powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  std::uint64_t digits = 0;
  const auto take_digits = [&](const char* next) {
    for (; next < last && *next >= '0' && *next <= '9'; ++next) {
      digits = 10 * digits + static_cast<unsigned>(*next - '0');
    }
    return next;
  };
  const char* const point = take_digits(first);
  const char* const after = point < last && *point == '.' ? take_digits(point + 1) : point;
  if (point > first && after - first < std::ssize(powers) && after < last && (*after | 32) != 'e') {
    const auto decimals = static_cast<std::size_t>(after > point ? after - point - 1 : 0);
    value = static_cast<double>(static_cast<Index>(digits)) / powers[decimals];
    return after;
  }
#ifdef __cpp_lib_to_chars
  const auto [end, error] = std::from_chars(first, last, value);
  return error == std::errc{} ? end : nullptr;
#else
  const char* end = std::find_if(first, last, [](char each) { return each == ',' || each == ']'; });
  std::istringstream stream(std::string(first, end));
  stream.imbue(std::locale::classic());
  return stream >> value ? end : nullptr;
#endif
}

class Tokens {
public:
  explicit Tokens(std::string_view text) : next_(text.data()), end_(next_ + text.size()) {}

  /// The next character that is no white space, or zero at the end.
  char peek() {
    while (next_ < end_ && static_cast<unsigned char>(*next_) <= ' ') {
      ++next_;
    }
    return next_ < end_ ? *next_ : '\0';
  }

  bool take(char wanted) {
    const bool found = peek() == wanted;
    next_ += static_cast<int>(found);
    return found;
  }

  bool take(std::string_view wanted) {
    peek();
    const bool found = std::string_view(next_, end_).starts_with(wanted);
    next_ += found ? wanted.size() : 0;
    return found;
  }

  /// A string as it is written, without its quotes.
  std::string_view string(const char* form) {
    if (!take('"')) {
      refuse_form(form);
    }
    const std::string_view rest(next_, static_cast<std::size_t>(end_ - next_));
    for (std::size_t quote = rest.find('"'); quote != std::string_view::npos;
         quote = rest.find('"', quote + 1)) {
      const std::string_view inside = rest.substr(0, quote);
      const std::size_t backslashes = quote - (inside.find_last_not_of('\\') + 1);
      if (backslashes % 2 == 0) {
        next_ += quote + 1;
        return inside;
      }
    }
    refuse_form(form);
  }

  /// Calls visit(number) for each of a list whose bracket has been taken.
  template <class Visit> void numbers(const char* form, Visit visit) {
    if (take(']')) {
      return;
    }
    do {
      peek();
      double value = 0;
      const char* end = parse_double(next_, end_, value);
      if (end == nullptr) {
        refuse_form(form);
      }
      next_ = end;
      visit(value);
    } while (take(','));
    if (!take(']')) {
      refuse_form(form);
    }
  }

  template <class Visit> void whole_numbers(const char* form, Visit visit) {
    if (!take('[')) {
      refuse_form(form);
    }
    numbers(form, [&](double value) {
      if (!(std::abs(value) <= 0x1p62) || static_cast<double>(static_cast<Index>(value)) != value) {
        refuse_form(form);
      }
      visit(static_cast<Index>(value));
    });
  }

  /// Passes over the value of a key that is of no interest.
  void skip_value() {
    for (Index depth = 0; peek() != '\0' && (depth > 0 || (*next_ != ',' && *next_ != '}'));) {
      if (*next_ == '"') {
        string(rle_form);
        continue;
      }
      depth += static_cast<int>(*next_ == '[' || *next_ == '{');
      depth -= static_cast<int>(*next_ == ']' || *next_ == '}');
      ++next_;
    }
  }

private:
  const char* next_;
  const char* end_;
};

void take_size(const std::array<Index, 2>& size, RunMask& out) {
  if (out.height * out.width == 0) {
    out.reset(size[0], size[1]);
  } else if (size[0] != out.height || size[1] != out.width) {
    throw std::invalid_argument("its mask has the size [" + std::to_string(size[0]) + ", " +
                                std::to_string(size[1]) + "], but the frame is [" +
                                std::to_string(out.height) + ", " + std::to_string(out.width) +
                                "] (height, width)");
  }
}

std::array<Index, 2> read_size(Tokens& tokens) {
  std::array<Index, 2> size{};
  std::size_t count = 0;
  tokens.whole_numbers(size_form, [&](Index side) { size[count++ % 2] = side; });
  if (count != 2) {
    refuse_form(size_form);
  }
  return size;
}

void read_rle_object(Tokens& tokens, RunMask& out) {
  std::optional<std::array<Index, 2>> size;
  std::optional<std::string_view> compressed;
  std::optional<std::vector<Index>> counts;
  do {
    if (tokens.take("\"size\"") && tokens.take(':')) {
      size = read_size(tokens);
    } else if (!tokens.take("\"counts\"") || !tokens.take(':')) {
      tokens.string(rle_form);
      tokens.skip_value();
    } else if (tokens.peek() == '"') {
      compressed = tokens.string(counts_form);
    } else {
      counts.emplace();
      tokens.whole_numbers(counts_form, [&](Index count) { counts->push_back(count); });
    }
  } while (tokens.take(','));
  if (!size || (!compressed && !counts)) {
    refuse_form(rle_form);
  }
  take_size(*size, out);
  compressed ? detail::read_escaped_rle(*compressed, out) : read_rle(*counts, out);
}

void read_polygons(Tokens& tokens, RunMask& out) {
  if (out.height * out.width == 0) {
    refuse_form("it has polygons, but nothing gives its frame a height and a width");
  }
  thread_local std::vector<double> corners;
  const bool nested = tokens.peek() == '[';
  Index polygons = 0;
  do {
    if (nested && !tokens.take('[')) {
      refuse_form(polygon_form);
    }
    corners.clear();
    tokens.numbers(polygon_form, [](double value) { corners.push_back(value); });
    detail::append_polygon(corners, out);
    ++polygons;
  } while (nested && tokens.take(','));
  if (polygons > 1) {
    out.unite_runs();
  }
}

} // namespace

double detail::box_area(std::string_view json) {
  Tokens tokens(json);
  double area = 1;
  int count = 0;
  if (tokens.take('[')) {
    tokens.numbers("its bbox must be a list of numbers",
                   [&](double value) { area *= ++count > 2 ? value : 1; });
  }
  return count == 4 ? area : std::nan("");
}

void read_segmentation(std::string_view json, RunMask& out) {
  out.runs.clear();
  Tokens tokens(json);
  if (tokens.take('{')) {
    if (!tokens.take('}')) {
      read_rle_object(tokens, out);
    }
  } else if (tokens.take('[')) {
    if (!tokens.take(']')) {
      read_polygons(tokens, out);
    }
  } else if (!json.empty() && json != "null") {
    refuse_form(any_form);
  }
}

} // namespace maskgauge
