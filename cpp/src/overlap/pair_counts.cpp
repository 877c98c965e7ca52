// Masks are mostly runs, so a run of one pair of values is counted at once, in a hash table of the
// elements' bits. Only the few distinct pairs are then turned into labels. Speckle has too many
// runs for that, and is counted pixel by pixel in a dense table where its labels are small.
#include "overlap/pair_counts.hpp"

#include "base/buffer.hpp"
#include "base/element.hpp"
#include "base/grid.hpp"
#include "base/kernels/dispatch.hpp"
#include "base/parallel.hpp"
#include "masks/kernels/read.hpp"
#include "masks/not_a_label.hpp"
#include "overlap/kernels/tally.hpp"
#include "overlap/pair_tables.hpp"

#include <utility>

namespace maskgauge::detail {
namespace {

constexpr Index block_pixels = 4096;

/// One array's lines, in the order in which both are read.
struct Side {
  const std::byte* data;
  ElementType type;
  Point stride;
};

/// Joins axes wherever both arrays continue along them, since long lines are quicker.
void join_axes(Point& size, Side& one, Side& other) {
  for (std::size_t axis = 2; axis-- > 0;) {
    const auto continues = [&](const Side& side) {
      return side.stride[axis] == size[2] * side.stride[2];
    };
    if (size[axis] > 1 && !(continues(one) && continues(other))) {
      return;
    }
    size[2] *= std::exchange(size[axis], 1);
  }
}

bool is_wide(ElementType type) { return type.bytes == 8 && type.kind != NumberKind::floating; }

Word largest_plain(ElementType type) {
  const bool is_integer = type.kind != NumberKind::floating && type.kind != NumberKind::boolean;
  return is_integer ? significant_bits(type) >> 1 : 0;
}

Label label_of(Word bits, ElementType type, const char* name) {
  const std::optional<Label> label = to_label(bits, type);
  if (!label) {
    refuse_as_label(name, bits, type);
  }
  return *label;
}

class Counter {
public:
  Counter(const Point& size, const Side& reference, const Side& prediction, RunTable& runs)
      : size_(size), sides_{reference, prediction}, runs_(runs) {}

  /// Counts the pixels from `begin` to `end` in reading order.
  void count(Index begin, Index end) {
    for (Index line = begin / size_[2], x = begin % size_[2]; begin < end; ++line, x = 0) {
      const Index z = size_[0] == 1 ? 0 : line / size_[1];
      while (x < size_[2] && begin < end) {
        const Index length = std::min({size_[2] - x, end - begin, block_length_});
        const Point at{z, line - z * size_[1], x};
        count_block({adjacent(0, at, length), adjacent(1, at, length)}, length);
        x += length;
        begin += length;
      }
    }
  }

  void append_to(std::vector<ConfusionCell>& out, std::span<const Label> ignore) const {
    out.reserve(out.size() + runs_.entries().size());
    // Up to here, an element's bits are its label.
    const Word plain = std::min(largest_plain(sides_[0].type), largest_plain(sides_[1].type));
    for (const RunTable::Entry& entry : runs_.entries()) {
      if ((entry.reference | entry.prediction) <= plain) {
        out.push_back({static_cast<Label>(entry.reference), static_cast<Label>(entry.prediction),
                       entry.pixels});
        continue;
      }
      const Label reference = label_of(entry.reference, sides_[0].type, "reference");
      const bool is_void = std::ranges::find(ignore, reference) != ignore.end();
      const Label prediction = is_void ? to_label(entry.prediction, sides_[1].type).value_or(0)
                                       : label_of(entry.prediction, sides_[1].type, "prediction");
      out.push_back({reference, prediction, entry.pixels});
    }
    dense_.append_to(out);
  }

private:
  using Block = std::array<const std::byte*, 2>;

  /// The elements of one side from `at` on, copied together if they lie apart.
  const std::byte* adjacent(std::size_t which, const Point& at, Index length) {
    const auto& [data, type, stride] = sides_[which];
    const std::byte* first = data + at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2];
    if (stride[2] == type.bytes) {
      return first;
    }
    std::byte* copy = copies_[which].reserve(block_pixels * type.bytes);
    kernels<ReadKernels>().close_up(first, stride[2], length, type.bytes, copy);
    return copy;
  }

  void count_block(Block block, Index length) {
    const auto& kernel = kernels<PairKernels>();
    // Speckle tends to go on, so most of its blocks are not searched for runs.
    constexpr int blocks_on_trust = 31;
    if (trusted_ > 0 && is_wide(sides_[0].type) && is_wide(sides_[1].type)) {
      const Index done = kernel.count_wide(block[0], block[1], length, dense_.counters());
      block = {block[0] + done * Index{sizeof(Word)}, block[1] + done * Index{sizeof(Word)}};
      length -= done;
    }
    if (trusted_ > 0 && (length == 0 || count_speckle(block, length))) {
      --trusted_;
      return;
    }
    std::array<Word, block_pixels / word_bits> ends{};
    const auto mark = [&](std::size_t one, std::size_t other) {
      return kernel.mark_run_ends(block[one], block[other], length, sides_[one].type.bytes,
                                  ends.data());
    };
    const Index runs = sides_[0].type.bytes == sides_[1].type.bytes
                           ? mark(0, 1)
                           : std::max(mark(0, 0), mark(1, 1));
    trusted_ = runs > 16 + length / 6 && count_speckle(block, length) ? blocks_on_trust : 0;
    if (trusted_ > 0) {
      return;
    }
    std::uint16_t* places = small_.reserve(2 * block_pixels);
    Word* values = values_.reserve(2 * runs);
    kernel.list_bits(ends.data(), (length + word_bits - 1) / word_bits, places);
    kernel.gather(block[0], sides_[0].type.bytes, places, runs, values);
    kernel.gather(block[1], sides_[1].type.bytes, places, runs, values + runs);
    runs_.add(values, values + runs, places, runs, pending_.reserve(runs));
  }

  /// False, with nothing counted, unless all labels are below 256.
  bool count_speckle(const Block& block, Index length) {
    std::uint16_t* labels = small_.reserve(2 * block_pixels);
    std::array<std::uint32_t, 2> any{};
    for (std::size_t which = 0; which < 2; ++which) {
      const ElementType type = sides_[which].type;
      any[which] = kernels<TallyKernels>().narrow(block[which], type.bytes, length, type,
                                                  labels + which * block_pixels);
      if (any[which] > 255) {
        return false;
      }
    }
    dense_.fit(any[0], any[1]);
    kernels<PairKernels>().count_each(labels, labels + block_pixels, length, dense_.counters());
    return true;
  }

  Point size_;
  std::array<Side, 2> sides_;
  /// A block is read twice, so it should fit the fastest cache.
  Index block_length_ =
      std::min<Index>(block_pixels, 16384 / (sides_[0].type.bytes + sides_[1].type.bytes));
  RunTable& runs_;
  DenseTable dense_;
  int trusted_ = 0;
  std::array<Buffer<std::byte>, 2> copies_;
  Buffer<std::uint16_t> small_;
  Buffer<Word> values_;
  Buffer<std::uint32_t> pending_;
};

} // namespace

void check_masks(const Mask& reference, const Mask& prediction, const std::optional<Mask>& valid) {
  const auto check = [&](const Mask& mask, const char* name) {
    if (const AnyView* view = mask.view()) {
      check_view(*view, name);
    }
    check_same_shape(mask.shape(), name, reference.shape(), "reference");
  };
  check(reference, "reference");
  check(prediction, "prediction");
  if (valid) {
    check(*valid, "valid");
  }
}

std::vector<ConfusionCell> count_pairs(const AnyView& reference, const AnyView& prediction,
                                       std::span<const Label> ignore, int threads) {
  check_threads(threads);
  check_masks(reference, prediction, {});
  const Axes order = memory_order(reference.shape, reference.byte_strides);
  Point size = arranged(reference.shape, Index{1}, order);
  const Index pixels = Box{{}, size}.volume();
  if (pixels == 0) {
    return {};
  }
  Side one{reference.data, reference.type, arranged(reference.byte_strides, Index{0}, order)};
  Side other{prediction.data, prediction.type, arranged(prediction.byte_strides, Index{0}, order)};
  join_axes(size, one, other);

  constexpr Index pixels_worth_a_thread = 1 << 20;
  const int workers = workers_for(threads, pixels, pixels_worth_a_thread);
  std::vector<std::vector<ConfusionCell>> parts(static_cast<std::size_t>(workers));
  parallel_for(workers, workers, [&](int /*worker*/, Index part) {
    thread_local RunTable kept; // Fresh pages would take a fifth of the time.
    RunTable runs = std::move(kept);
    runs.clear();
    Counter counter(size, one, other, runs);
    counter.count(pixels * part / workers, pixels * (part + 1) / workers);
    counter.append_to(parts[static_cast<std::size_t>(part)], ignore);
    runs.clear();
    kept = std::move(runs);
  });
  for (const std::vector<ConfusionCell>& part : std::span(parts).subspan(1)) {
    parts[0].insert(parts[0].end(), part.begin(), part.end());
  }
  return std::move(parts[0]);
}

} // namespace maskgauge::detail
