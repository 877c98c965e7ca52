#include "distance/nearest.hpp"

#include "base/kernels/dispatch.hpp"
#include "base/parallel.hpp"

#include <numeric>

namespace maskgauge::detail {
namespace {

/// A thread takes about 50 microseconds to start and join, and a pixel about a nanosecond.
constexpr Index pixels_per_thread = 200'000;

} // namespace

void DistanceMap::allocate(const Box& box) {
  window_ = {values_.reserve(box.volume()), box, {box.length(1) * box.length(2), box.length(2), 1}};
}

void DistanceMap::allocate_by_columns(const Box& box) {
  Box whole = box;
  whole.begin[2] = (box.first_column() - 1) * word_bits;
  whole.end[2] = (box.end_column() + 1) * word_bits;
  const Index slice = box.length(1) * word_bits;
  window_ = {values_.reserve(whole.volume()),
             whole,
             {slice, word_bits, 1},
             box.length(0) * slice - word_bits};
}

void Nearest::prepare(const Grid& grid, int threads) {
  if (grid != grid_) {
    squares_reach_ = {};
  }
  grid_ = grid;
  threads_ = threads;
}

const float* Nearest::squares(std::size_t axis) {
  const Index reach = grid_.size[axis] + squares_margin;
  if (squares_reach_[axis] != reach) {
    float* table = squares_[axis].reserve(2 * reach + 1) + reach;
    for (Index offset = 0; offset <= reach; ++offset) {
      // Rounded as the kernel rounds along x, so that transposing changes no bit.
      const float distance = static_cast<float>(offset) * static_cast<float>(grid_.step[axis]);
      table[offset] = table[-offset] = distance * distance;
    }
    squares_reach_[axis] = reach;
  }
  return squares_[axis].data() + reach;
}

template <class Task>
void Nearest::for_each_column(const Bitmap& targets, const Bits& queries, Task task, bool gathers) {
  if (queries.box.empty()) {
    return;
  }
  Search search{targets.bits(), queries,    grid_.size[0] > 1, static_cast<float>(grid_.step[2]),
                squares(0),     squares(1), nullptr,           gathers};
  const Index columns = queries.box.end_column() - queries.box.first_column();
  const auto workers = static_cast<std::size_t>(
      std::min<Index>(columns, workers_for(threads_, queries.box.volume(), pixels_per_thread)));
  const auto& kernel = kernels<NearestKernels>();
  search.index = index_.reserve(kernel.index_bytes(search));
  kernel.build_index(search);
  scratch_.resize(std::max(scratch_.size(), workers));
  for (std::size_t worker = 0; worker < workers; ++worker) {
    scratch_[worker].reserve(kernel.scratch_bytes(search));
  }
  parallel_for(columns, static_cast<int>(workers), [&](int worker, Index index) {
    task(kernel, search, scratch_[static_cast<std::size_t>(worker)].data(),
         queries.box.first_column() + index);
  });
}

void Nearest::write_where(const Bitmap& targets, const Bits& queries, const FloatWindow& out,
                          const DistanceForm& form) {
  for_each_column(targets, queries,
                  [&](const NearestKernels& kernel, const Search& search, std::byte* scratch,
                      Index column) { kernel.write(search, scratch, column, out, form); });
}

void Nearest::write_signed(const Bitmap& mask, const Bitmap& queries, const FloatWindow& out,
                           double scale) {
  part_.assign(queries, BitOp::subtract, mask);
  write(mask, part_, out, outside_form(scale));
  part_.assign(queries, BitOp::intersect, mask);
  write(surroundings(mask), part_, out, outside_form(-scale));
}

void Nearest::mark_nearer(const Bitmap& targets, const Bitmap& rivals, const Bitmap& queries,
                          Bitmap& out) {
  to_rivals_.allocate_by_columns(queries.box());
  write(rivals, queries, to_rivals_.window(), {.squared = true});
  for_each_column(targets, queries.bits(), [&](const NearestKernels& kernel, const auto&... where) {
    kernel.mark_nearer(where..., to_rivals_.window(), out.writable());
  });
}

void Nearest::find_column_starts(const Bitmap& gathered) {
  const Box& box = gathered.box();
  Bits column = gathered.bits();
  column.box.end[2] = box.begin[2] + 1;
  column_starts_.assign(1, 0);
  for (Index index = box.first_column(); index < box.end_column(); ++index) {
    column.words = gathered.bits().at(box.begin[0], box.begin[1], index);
    column_starts_.push_back(column_starts_.back() +
                             kernels<BitmapKernels>().count_common(column, column));
  }
}

void Nearest::gather(const Bitmap& targets, const Bitmap& queries, float* out) {
  find_column_starts(queries);
  const auto task = [&](const NearestKernels& kernel, const Search& search, std::byte* scratch,
                        Index column) {
    const auto place = static_cast<std::size_t>(column - queries.box().first_column());
    if (column_starts_[place] < column_starts_[place + 1]) {
      kernel.gather(search, scratch, column, out + column_starts_[place]);
    }
  };
  for_each_column(targets, queries.bits(), task, true);
}

double Nearest::sum(const Bitmap& targets, const Bitmap& queries, const Bitmap& kept, float* out) {
  find_column_starts(kept);
  column_sums_.resize(column_starts_.size() - 1);
  const auto task = [&](const NearestKernels& kernel, const Search& search, std::byte* scratch,
                        Index column) {
    const auto place = static_cast<std::size_t>(column - queries.box().first_column());
    column_sums_[place] =
        kernel.sum(search, scratch, column, kept.bits(), out + column_starts_[place]);
  };
  for_each_column(targets, queries.bits(), task, true);
  return std::accumulate(column_sums_.begin(), column_sums_.end(), 0.0);
}

const Bitmap& Nearest::surroundings(const Bitmap& mask) {
  surroundings_.assign_complement(mask, mask.box().grown(1) & grid_.frame());
  return surroundings_;
}

} // namespace maskgauge::detail
