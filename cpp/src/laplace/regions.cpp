#include "laplace/regions.hpp"

namespace maskgauge::detail::laplace {
namespace {

void mark_neighbours(const Bitmap& pixels, const Box& box, Bitmap& out) {
  out.clear(box);
  for (std::size_t face = 0; face < face_count; ++face) {
    const Place offset = Place{}.beyond(face);
    out.apply(BitOp::unite, pixels, {0, offset.y, offset.x});
  }
}

/// The run must lie in the box.
bool meets(const Bits& bits, const Run& run) {
  const Index last = (run.end - 1) >> 6;
  Word found = 0;
  Word within = all_bits << (run.begin & 63);
  for (Index column = run.begin >> 6; column < last; ++column) {
    found |= *bits.at(0, run.y, column) & within;
    within = all_bits;
  }
  return (found | (*bits.at(0, run.y, last) & within & all_bits >> (-run.end & 63))) != 0;
}

/// Whether `earlier` lies before every run that can touch `run` from above.
bool is_behind(const Run& earlier, const Run& run) {
  return earlier.y < run.y - 1 || (earlier.y < run.y && earlier.end <= run.begin);
}

/// For a run that is not behind `run`.
bool rests_on(const Run& earlier, const Run& run) {
  return earlier.y < run.y && earlier.begin < run.end;
}

Id length(const Run& run) { return static_cast<Id>(run.end - run.begin); }

} // namespace

void Regions::find(Pair& pair) {
  const Grid& grid = pair.grid();
  const Bitmap& reference = pair.filled(pair.reference());
  const Bitmap& prediction = pair.filled(pair.prediction());
  step_ = {grid.step[2], grid.step[2], grid.step[1], grid.step[1]};
  const Box around = (reference.box() | prediction.box()).grown(1) & grid.frame();
  // With a margin beyond the frame, so that any neighbour can be read unchecked.
  inner_.assign(reference, around.grown({0, 1, 1}));
  inner_.apply(BitOp::intersect, prediction);
  wrong_.assign_complement(reference, around);
  wrong_.apply(BitOp::subtract, prediction);
  outer_.assign(wrong_, inner_.box());
  mark_neighbours(inner_, around, beside_inner_);
  mark_neighbours(outer_, around, beside_outer_);

  runs_.clear();
  parents_.clear();
  wrong_.assign(prediction, BitOp::subtract, reference);
  add_runs(wrong_);
  const std::size_t false_positive_runs = runs_.size();
  wrong_.assign(reference, BitOp::subtract, prediction);
  add_runs(wrong_);
  group_runs(false_positive_runs);
}

/// Union-find over runs, in which a parent always precedes its child.
void Regions::add_runs(const Bitmap& wrong) {
  const auto root_of = [&](std::uint32_t run) {
    while (parents_[run] != run) {
      run = parents_[run] = parents_[parents_[run]];
    }
    return run;
  };
  auto above = static_cast<std::uint32_t>(runs_.size());
  wrong.for_each_run([&](Index, Index y, Index begin, Index end) {
    const Run run{static_cast<std::int32_t>(y), static_cast<std::int32_t>(begin),
                  static_cast<std::int32_t>(end)};
    auto root = static_cast<std::uint32_t>(runs_.size());
    runs_.push_back(run);
    parents_.push_back(root);
    while (is_behind(runs_[above], run)) {
      ++above;
    }
    for (std::uint32_t other = above; rests_on(runs_[other], run); ++other) {
      const std::uint32_t other_root = root_of(other);
      parents_[std::max(root, other_root)] = std::min(root, other_root);
      root = std::min(root, other_root);
    }
  });
}

void Regions::group_runs(std::size_t false_positive_runs) {
  regions_.clear();
  const Bits beside_inner = beside_inner_.bits();
  const Bits beside_outer = beside_outer_.bits();
  std::vector<std::uint32_t>& region_of = parents_; // Rewritten in place, front to back.
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    if (parents_[index] == index) {
      region_of[index] = static_cast<std::uint32_t>(regions_.size());
      regions_.push_back({.false_positive = index < false_positive_runs});
    } else {
      region_of[index] = region_of[parents_[index]];
    }
    Region& region = regions_[region_of[index]];
    ++region.runs;
    region.pixels += length(runs_[index]);
    region.touches_inner |= meets(beside_inner, runs_[index]);
    region.touches_outer |= meets(beside_outer, runs_[index]);
  }

  std::uint32_t end = 0;
  for (Region& region : regions_) {
    region.first_run = end += region.runs;
  }
  grouped_.resize(runs_.size());
  for (std::size_t index = runs_.size(); index-- > 0;) {
    grouped_[--regions_[region_of[index]].first_run] = runs_[index];
  }
}

/// Links a run's pixels to each other, and as if no pixel of the region lay above or below.
void Regions::lay_run(const Run& run, Id first, Network& network) const {
  const Word* const in = inner_.bits().at(0, run.y, inner_.box().first_column());
  const Word* const out = outer_.bits().at(0, run.y, outer_.box().first_column());
  const Index height = inner_.box().length(1);
  const Index first_column = inner_.box().first_column();
  const auto word_at = [=](Index x) { return ((x >> 6) - first_column) * height; };
  const auto side = [](Word inside, Word outside) {
    return static_cast<Id>(wall - 2 * (inside & 1) - (outside & 1));
  };
  const auto side_at = [=](Index x) {
    return side(in[word_at(x)] >> (x & 63), out[word_at(x)] >> (x & 63));
  };
  Place* const places = network.places.data();
  PerFace<Id>* const links = network.links.data();
  const auto [y, begin, end] = run;
  Id pixel = first;
  for (std::int32_t x = begin; x < end;) {
    const Index word = word_at(x);
    std::array<Word, 4> bits{in[word - 1], out[word - 1], in[word + 1], out[word + 1]};
    std::ranges::for_each(bits, [&](Word& each) { each >>= x & 63; });
    for (const std::int32_t stop = std::min(end, (x | 63) + 1); x < stop; ++x, ++pixel) {
      places[pixel] = {y, x};
      links[pixel] = {pixel - 1, pixel + 1, side(bits[0], bits[1]), side(bits[2], bits[3])};
      std::ranges::for_each(bits, [](Word& each) { each >>= 1; });
    }
  }
  links[first][west] = side_at(begin - 1);
  links[pixel - 1][east] = side_at(end);
}

void Regions::connect(std::span<const Region> regions, Network& network) const {
  Index pixels = 0;
  for (const Region& region : regions) {
    pixels += region.matched() ? region.pixels : 0;
  }
  network.reset(step_, pixels);

  Id first = first_pixel;
  for (const Region& region : regions) {
    if (!region.matched()) {
      continue;
    }
    const Run* above = runs(region).data();
    Id above_first = first;
    for (const Run& run : runs(region)) {
      lay_run(run, first, network);
      for (; is_behind(*above, run); ++above) {
        above_first += length(*above);
      }
      Id other_first = above_first;
      for (const Run* other = above; rests_on(*other, run); other_first += length(*other++)) {
        const std::int32_t end = std::min(run.end, other->end);
        for (std::int32_t x = std::max(run.begin, other->begin); x < end; ++x) {
          const Id upper = other_first + static_cast<Id>(x - other->begin);
          const Id lower = first + static_cast<Id>(x - run.begin);
          network.links[upper][south] = lower;
          network.links[lower][north] = upper;
        }
      }
      first += length(run);
    }
    network.region_ends.push_back(first);
  }
}

} // namespace maskgauge::detail::laplace
