#include <maskgauge/survey.hpp>

#include "masks/pieces.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace maskgauge {
using namespace detail;

namespace {

Index line_of(const Piece& piece, const Point& size) { return piece.z * size[1] + piece.y; }

void count_area_and_border(std::span<const Piece> pieces, const Point& size, ValueSurvey& out) {
  const Index last = size[2] - 1;
  for (const Piece& piece : pieces) {
    Word border = piece.y == 0 || piece.y == size[1] - 1 ? ~Word{0} : 0;
    border |= piece.column == 0 ? 1 : 0;
    border |= piece.column == last / word_bits ? Word{1} << (last % word_bits) : 0;
    out.area += std::popcount(piece.bits);
    out.on_border += std::popcount(piece.bits & border);
  }
}

/// The lines of evenly spaced pieces, ascending.
std::vector<Index> chosen_lines(const Pieces& pieces, Index lines) {
  Index total = 0;
  for (const Label value : pieces.values()) {
    total += std::ssize(pieces.of(value));
  }
  const Index step = total / lines + 1;
  std::vector<Index> chosen;
  Index next = step / 2;
  for (const Label value : pieces.values()) {
    const std::span<const Piece> own = pieces.of(value);
    for (; next < std::ssize(own); next += step) {
      chosen.push_back(line_of(own[static_cast<std::size_t>(next)], pieces.size()));
    }
    next -= std::ssize(own);
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

/// Some lines of the image and their neighbours, unpacked. A pixel holds its value's place plus 1.
class Bands {
public:
  Bands(const Pieces& pieces, std::span<const Index> lines)
      : size_(pieces.size()), starts_(static_cast<std::size_t>(size_[0] * size_[1]), -1) {
    Index used = 0;
    for (const Index line : lines) {
      for (const Index each : {above(line), line, below(line)}) {
        if (start(each) < 0) {
          start(each) = std::exchange(used, used + size_[2]);
        }
      }
    }
    pixels_.resize(static_cast<std::size_t>(used));
    std::int32_t place = 0;
    for (const Label value : pieces.values()) {
      ++place;
      for (const Piece& piece : pieces.of(value)) {
        const Index first = start(line_of(piece, size_));
        for (Word bits = first < 0 ? 0 : piece.bits; bits != 0; bits &= bits - 1) {
          pixels_[static_cast<std::size_t>(first + piece.column * word_bits +
                                           std::countr_zero(bits))] = place;
        }
      }
    }
  }

  void count_neighbours(Index line, std::span<ValueSurvey> out) {
    const std::int32_t* upper = pixels_.data() + start(above(line));
    const std::int32_t* middle = pixels_.data() + start(line);
    const std::int32_t* lower = pixels_.data() + start(below(line));
    for (Index x = 0; x < size_[2]; ++x) {
      const std::int32_t own = middle[x];
      if (own == 0) {
        continue;
      }
      bool zero = false;
      bool other = false;
      for (const std::int32_t neighbour : {upper[x], lower[x], middle[std::max<Index>(x - 1, 0)],
                                           middle[std::min(x + 1, size_[2] - 1)]}) {
        zero = zero || neighbour == 0;
        other = other || (neighbour != 0 && neighbour != own);
      }
      ValueSurvey& counts = out[static_cast<std::size_t>(own - 1)];
      ++counts.sampled;
      counts.inside += zero || other ? 0 : 1;
      counts.beside_zero += zero ? 1 : 0;
      counts.beside_other += other ? 1 : 0;
    }
  }

private:
  // At the image's edge, a line is its own neighbour.
  [[nodiscard]] Index above(Index line) const { return line % size_[1] == 0 ? line : line - 1; }
  [[nodiscard]] Index below(Index line) const {
    return (line + 1) % size_[1] == 0 ? line : line + 1;
  }
  Index& start(Index line) { return starts_[static_cast<std::size_t>(line)]; }

  Point size_;
  std::vector<Index> starts_;
  std::vector<std::int32_t> pixels_;
};

} // namespace

Survey survey(const PackedMask& mask, Index lines) {
  const Pieces& pieces = mask.pieces();
  const Point size = pieces.size();
  Survey found;
  found.border = size[0] * (size[1] * size[2] -
                            std::max<Index>(size[1] - 2, 0) * std::max<Index>(size[2] - 2, 0));
  for (const Label value : pieces.values()) {
    count_area_and_border(pieces.of(value), size, found.values.emplace_back());
    found.values.back().value = value;
  }
  if (lines > 0) {
    const std::vector<Index> chosen = chosen_lines(pieces, lines);
    Bands bands(pieces, chosen);
    for (const Index line : chosen) {
      bands.count_neighbours(line, found.values);
    }
  }
  return found;
}

} // namespace maskgauge
