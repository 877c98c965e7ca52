#include "codecs/run_mask.hpp"

#include "codecs/file_limits.hpp"
#include "masks/read.hpp"

#include <utility>

namespace maskgauge {
using namespace detail;
using Run = RunMask::Run;

namespace {

constexpr Axes transposed{0, 2, 1};

/// The first run that ends after `place`.
const Run* first_after(const RunMask& mask, std::uint32_t place) {
  return std::to_address(std::ranges::upper_bound(mask.runs, place, {}, &Run::end));
}

/// The pieces of a mask that is not empty; rarely, a few more.
Index most_pieces(const RunMask& mask) {
  const Index columns = (mask.runs.back().end - mask.runs.front().begin) / mask.height + 1;
  return mask.area() / word_bits + std::max(std::ssize(mask.runs), columns) + columns / 4;
}

} // namespace

void RunMask::reset(Index new_height, Index new_width) {
  if (new_height != height || new_width != width) {
    checked_file_shape(new_height, new_width);
  }
  height = new_height;
  width = new_width;
  runs.clear();
}

void RunMask::unite_runs() {
  // The runs are a few ascending stretches, which are merged in pairs until one is left.
  const auto before = [](Run one, Run other) { return one.begin < other.begin; };
  std::vector<Run> merged;
  while (!std::is_sorted(runs.begin(), runs.end(), before)) {
    merged.resize(runs.size());
    auto out = merged.begin();
    for (auto first = runs.begin(); first != runs.end();) {
      const auto second = std::is_sorted_until(first, runs.end(), before);
      const auto end = std::is_sorted_until(second, runs.end(), before);
      out = std::merge(first, second, second, end, out, before);
      first = end;
    }
    runs.swap(merged);
  }
  std::size_t kept = 0;
  for (const Run run : runs) {
    if (kept > 0 && run.begin <= runs[kept - 1].end) {
      runs[kept - 1].end = std::max(runs[kept - 1].end, run.end);
    } else {
      runs[kept++] = run;
    }
  }
  runs.resize(kept);
}

void RunMask::subtract(const RunMask& other) {
  if (common_pixels(*this, other) == 0) {
    return;
  }
  std::vector<Run> rest;
  const Run* const end = other.runs.data() + other.runs.size();
  for (Run run : runs) {
    for (const Run* cut = first_after(other, run.begin); cut < end && cut->begin < run.end; ++cut) {
      if (cut->begin > run.begin) {
        rest.push_back({run.begin, cut->begin});
      }
      run.begin = cut->end;
    }
    if (run.begin < run.end) {
      rest.push_back(run);
    }
  }
  runs = std::move(rest);
}

Index RunMask::area() const {
  std::uint32_t pixels = 0;
  for (const Run run : runs) {
    pixels += run.end - run.begin;
  }
  return pixels;
}

Index common_pixels(const RunMask& first, const RunMask& second) {
  if (first.runs.empty() || second.runs.empty() ||
      first.runs.back().end <= second.runs.front().begin ||
      second.runs.back().end <= first.runs.front().begin) {
    return 0;
  }
  const Run* one = first_after(first, second.runs.front().begin);
  const Run* other = first_after(second, first.runs.front().begin);
  const Run* const one_end = first.runs.data() + first.runs.size();
  const Run* const other_end = second.runs.data() + second.runs.size();
  Index common = 0;
  // Along smooth edges the same mask ends first in column after column, so these branches predict.
  while (one < one_end && other < other_end) {
    const Index begin = std::max(one->begin, other->begin);
    if (one->end <= other->end) {
      common += std::max<Index>(one->end - begin, 0);
      ++one;
    } else {
      common += std::max<Index>(other->end - begin, 0);
      ++other;
    }
  }
  return common;
}

RunMask to_runs(const Mask& mask, std::string_view name) {
  const Dims& shape = mask.shape();
  if (shape.size() != 2) {
    throw std::invalid_argument(std::string(name) + " has the shape " + text(shape) +
                                "; an instance's mask has two axes");
  }
  if (const AnyView* view = mask.view()) {
    check_view(*view, name);
  }
  RunMask result;
  result.reset(shape[0], shape[1]);
  Bitmap pixels;
  Reader().read_binary(mask, name, Grid(shape, {}, transposed), pixels);
  pixels.for_each_run([&](Index, Index column, Index begin, Index end) {
    const Index top = column * result.height;
    result.runs.push_back(
        {static_cast<std::uint32_t>(top + begin), static_cast<std::uint32_t>(top + end)});
  });
  return result;
}

PackedMask pack_runs(Index height, Index width, std::span<const RunMask> masks,
                     std::span<const Label> labels) {
  const Dims shape = checked_file_shape(height, width);
  if (masks.size() != labels.size()) {
    throw std::invalid_argument("give a label for each mask");
  }
  std::vector<std::size_t> order;
  Index most = 0;
  for (std::size_t place = 0; place < masks.size(); ++place) {
    if (const RunMask& mask = masks[place]; labels[place] != 0 && !mask.runs.empty()) {
      check_same_shape({mask.height, mask.width}, "a mask", shape, "the frame");
      order.push_back(place);
      most += most_pieces(mask);
    }
  }
  // A few bytes of runs can cover a huge frame many times over.
  if (most > (Index{1} << 30) / Index{sizeof(Piece)}) {
    throw std::invalid_argument("its objects together would take more than the limit of 1 GiB");
  }
  std::ranges::sort(order, {}, [&](std::size_t place) { return std::pair(labels[place], place); });

  auto pieces = std::make_shared<Pieces>();
  pieces->reset(shape, transposed);
  pieces->reserve(static_cast<std::size_t>(most));
  for (const std::size_t place : order) {
    for_each_column_run(masks[place],
                        [&, label = labels[place]](Index line, Index begin, Index end) {
                          const auto add = [&](Word bits, Index word) {
                            pieces->add({bits, label, 0, static_cast<std::int32_t>(line),
                                         static_cast<std::int32_t>(word)});
                          };
                          Word bits = all_bits << (begin & 63);
                          Index word = begin >> 6;
                          for (; word < (end - 1) >> 6; ++word) {
                            add(std::exchange(bits, all_bits), word);
                          }
                          add(bits & all_bits >> (-end & 63), word);
                        });
  }
  pieces->group();
  return PackedMask(std::move(pieces));
}

void detail::paint_transposed(const RunMask& mask, Bitmap& out) {
  Box box{{0, mask.width, mask.height}, {1, 0, 0}};
  for_each_column_run(mask, [&](Index column, Index begin, Index end) {
    box.begin = {0, std::min(box.begin[1], column), std::min(box.begin[2], begin)};
    box.end = {1, column + 1, std::max(box.end[2], end)};
  });
  out.clear(box.empty() ? Box{} : box);
  const BitsOf<Word> bits = out.writable();
  for_each_column_run(mask, [&](Index column, Index begin, Index end) {
    for (Index word = begin / word_bits; word * word_bits < end; ++word) {
      *bits.at(0, column, word) |= bit_range(begin - word * word_bits, end - word * word_bits);
    }
  });
}

} // namespace maskgauge
