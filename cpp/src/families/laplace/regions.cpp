// Real errors are mostly runs of a pixel or two, on which no branch can be predicted. So the loops
// here write unconditionally, and advance by the outcome of a test.
#include "families/laplace/regions.hpp"

#include "base/kernels/dispatch.hpp"
#include "families/laplace/kernels/laplace_regions.hpp"

namespace maskgauge::detail::laplace {
namespace {

constexpr std::uint32_t both_sides = 1U << inner | 1U << outer;

/// Calls visit(word, bits) for each word of a bitmap in `box` that holds a part of the run.
template <class Visit> void for_each_word(const Box& box, const Run& run, Visit visit) {
  const Index last = (run.end.x - 1) >> 6;
  Index column = run.begin.x >> 6;
  Index word = (column - box.first_column()) * box.length(1) + run.begin.y - box.begin[1];
  Word within = all_bits << (run.begin.x & 63);
  for (; column < last; ++column, word += box.length(1), within = all_bits) {
    visit(word, within);
  }
  visit(word, within & all_bits >> (-run.end.x & 63));
}

std::int64_t row_major(const Place& place) { return std::int64_t{place.y} << 32 | place.x; }

} // namespace

void Regions::find(Pair& pair) {
  const Grid& grid = pair.grid();
  const Bitmap& reference = pair.filled(pair.reference());
  const Bitmap& prediction = pair.filled(pair.prediction());
  step_ = {grid.step[2], grid.step[2], grid.step[1], grid.step[1]};
  const Box around = (reference.box() | prediction.box()).grown(1) & grid.frame();
  // One box for all, with a margin beyond the frame, so that any neighbour can be read unchecked.
  Box box = around.grown({0, 1, 1});
  box.end[1] += -box.length(1) & (Planes::row_block - 1);
  const auto given = [&](Bitmap& copy, const Bitmap& source) {
    copy.assign(source, box.grown({0, 0, word_bits}));
    return copy.bits().words;
  };
  const auto found = [&](Bitmap& plane) {
    plane.allocate(box);
    return plane.writable().words;
  };
  around_.fill(around);
  kernels<RegionKernels>().classify({
      .height = box.length(1),
      .words = (box.end_column() - box.first_column()) * box.length(1),
      .reference = given(reference_, reference),
      .prediction = given(prediction_, prediction),
      .frame = given(frame_, around_),
      .right = {found(right_[inner]), found(right_[outer])},
      .beside = {found(beside_[inner]), found(beside_[outer])},
      .joined_north = found(joined_north_),
      .cut_off = {found(cut_off_[inner]), found(cut_off_[outer])},
      .wrong = {found(wrong_[0]), found(wrong_[1])},
  });

  matched_count_ = 0;
  matched_run_count_ = 0;
  for (const Bitmap& wrong : wrong_) {
    if (const Index pixels = wrong.count(); pixels > 0) {
      list_runs(wrong.bits(), pixels);
      join_runs();
      sort_runs(number_regions());
    }
  }
}

void Regions::paint(std::span<const Region> regions, Bitmap& out) const {
  out.clear(around_.box());
  Word* const words = out.writable().words;
  for (const Region& region : regions) {
    for (std::uint32_t run = region.first_run; run < region.end_run; ++run) {
      for_each_word(out.box(), matched_runs_[run],
                    [&](Index word, Word bits) { words[word] |= bits; });
    }
  }
}

void Regions::list_runs(const Bits bits, Index pixels) {
  const Box& box = bits.box;
  const Index columns = box.end_column() - box.first_column();
  EdgeWord* const words = edge_words_.reserve(columns * box.length(1) + 1);
  EdgeWord* words_end = words;
  for (Index y = box.begin[1]; y < box.end[1]; ++y) {
    Word before = 0;
    for (Index column = box.first_column(); column < box.end_column(); ++column) {
      const Word word = *bits.at(0, y, column);
      const Word edges = word ^ (word << 1 | before >> 63);
      *words_end = {edges,
                    {static_cast<std::int32_t>(y), static_cast<std::int32_t>(column * word_bits)}};
      words_end += static_cast<int>(edges != 0);
      before = word;
    }
  }

  Place* edge = edges_.reserve(std::min((words_end - words) * word_bits, 2 * pixels) + 1);
  for (auto [edges, first] : std::span(words, words_end)) {
    do {
      for (int repeat = 0; repeat < 4; ++repeat, edges &= edges - 1) {
        *edge = {first.y, first.x + std::countr_zero(edges | Word{1} << 63)};
        edge += static_cast<int>(edges != 0);
      }
    } while (edges != 0);
  }
  run_count_ = static_cast<std::uint32_t>((edge - edges_.data()) / 2);
}

void Regions::join_runs() {
  const Place* const edges = edges_.data();
  auto* const contacts = contacts_.reserve(Index{2} * run_count_);
  auto* contacts_end = contacts;
  // Merges the runs with themselves, moved down a row.
  constexpr std::int64_t row = std::int64_t{1} << 32;
  for (std::size_t upper = 0, lower = 0, count = run_count_; lower < count;) {
    const std::int64_t upper_end = row_major(edges[2 * upper + 1]) + row;
    const std::int64_t lower_end = row_major(edges[2 * lower + 1]);
    *contacts_end = {static_cast<std::uint32_t>(upper), static_cast<std::uint32_t>(lower)};
    contacts_end += static_cast<int>(row_major(edges[2 * upper]) + row < lower_end) &
                    static_cast<int>(row_major(edges[2 * lower]) < upper_end);
    upper += static_cast<std::size_t>(upper_end <= lower_end);
    lower += static_cast<std::size_t>(lower_end <= upper_end);
  }

  sets_.reset(run_count_);
  for (const auto [upper, lower] : std::span(contacts, contacts_end)) {
    sets_.join(upper, lower);
  }
}

std::span<Regions::Totals> Regions::number_regions() {
  const std::uint32_t count = sets_.number_sets();
  Totals* const totals = totals_.reserve(count);
  std::fill_n(totals, count, Totals{});
  const Box box = beside_[inner].box();
  const Word* const beside_inner = beside_[inner].bits().words;
  const Word* const beside_outer = beside_[outer].bits().words;

  for (std::uint32_t index = 0, runs = run_count_; index < runs; ++index) {
    Totals& region = totals[sets_.set_of(index)];

    const Run run = run_at(index);
    std::uint32_t touched = 0;
    for_each_word(box, run, [&](Index word, Word bits) {
      touched |= static_cast<std::uint32_t>((beside_inner[word] & bits) != 0) << inner |
                 static_cast<std::uint32_t>((beside_outer[word] & bits) != 0) << outer;
    });
    region = {region.runs + 1, region.pixels + run.length(), region.touched | touched};
  }
  return {totals, count};
}

/// Files the runs of matched regions by region, and paints the others.
void Regions::sort_runs(std::span<Totals> totals) {
  make_room(matched_, matched_count_ + totals.size());
  make_room(matched_runs_, std::size_t{matched_run_count_} + run_count_ + 1);
  const std::uint32_t spare = matched_run_count_ + run_count_;
  Region* region = matched_.data() + matched_count_;
  std::uint32_t end = matched_run_count_;
  for (Totals& each : totals) {
    const auto is_matched = static_cast<std::uint32_t>(each.touched == both_sides);
    *region = {end, end + each.runs, each.pixels};
    // From here on, `runs` is where the region's next run goes.
    end += std::exchange(each.runs, spare + (end - spare) * is_matched) * is_matched;
    region += is_matched;
  }
  matched_count_ = static_cast<std::size_t>(region - matched_.data());
  matched_run_count_ = end;

  std::uint32_t* const unmatched = unmatched_runs_.reserve(run_count_);
  std::uint32_t* unmatched_end = unmatched;
  for (std::uint32_t index = 0, runs = run_count_; index < runs; ++index) {
    Totals& own = totals[sets_.set_of(index)];
    const auto is_matched = static_cast<std::uint32_t>(own.touched == both_sides);
    matched_runs_[own.runs] = run_at(index);
    own.runs += is_matched;
    *unmatched_end = index;
    unmatched_end += 1 - is_matched;
  }

  const Box box = cut_off_[inner].box();
  const std::array cut_off{cut_off_[inner].writable().words, cut_off_[outer].writable().words};
  for (const std::uint32_t index : std::span(unmatched, unmatched_end)) {
    const Word touched = totals[sets_.set_of(index)].touched;
    for_each_word(box, run_at(index), [&](Index word, Word bits) {
      for (const Id side : {inner, outer}) {
        cut_off[side][word] |= bits & ((touched >> side & 1) - 1);
      }
    });
  }
}

} // namespace maskgauge::detail::laplace
