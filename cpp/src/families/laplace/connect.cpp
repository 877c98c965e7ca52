// Makes the network of some regions, with as few branches as regions.cpp takes to find them.
#include "families/laplace/regions.hpp"

namespace maskgauge::detail::laplace {
namespace {

// Runs are laid this many pixels at a time, past their end, since most are no longer.
constexpr Id stride = 4;
static_assert(stride <= spare_pixels);

// Without BMI2, a shift by a variable costs three times as much as this.
constexpr auto single_bits = [] {
  std::array<Word, word_bits> bits{};
  for (std::size_t index = 0; index < bits.size(); ++index) {
    bits[index] = Word{1} << index;
  }
  return bits;
}();

/// Reads pixels of bitmaps that share one box.
class Lookup {
public:
  explicit Lookup(const std::array<Bitmap, 2>& right)
      : inner_(right[inner].bits().words), outer_(right[outer].bits().words),
        height_(right[inner].box().length(1)),
        origin_(right[inner].box().first_column() * height_ + right[inner].box().begin[1]) {}

  [[nodiscard]] Id bit(const Word* words, const Place& place, Index down = 0) const {
    const Word word = words[(place.x >> 6) * height_ + place.y - origin_ + down];
    return static_cast<Id>((word & single_bits[place.x & 63]) != 0);
  }
  /// Inner, outer, or else wall.
  [[nodiscard]] Id side(const Place& place, Index down = 0) const {
    return wall - 2 * bit(inner_, place, down) - bit(outer_, place, down);
  }

private:
  const Word* inner_;
  const Word* outer_;
  Index height_;
  Index origin_;
};

} // namespace

void Regions::connect(std::span<const Region> regions, Network& network) const {
  network.region_ends.clear();
  Id end = first_pixel;
  for (const Region& region : regions) {
    network.region_ends.push_back(end += region.pixels);
  }
  network.allocate(step_, end + spare_pixels);
  if (!regions.empty()) {
    lay_rows({&matched_runs_[regions.front().first_run], &matched_runs_[regions.back().end_run]},
             network);
    link_rows(network);
  }
  std::fill_n(&network.links[end], spare_pixels, network.links[wall]);
}

/// Gives the pixels their places, and their links to the west and east.
void Regions::lay_rows(std::span<const Run> runs, Network& network) const {
  const Lookup lookup(right_);
  Place* const places = network.places.data();
  PerFace<Id>* const links = network.links.data();
  Id first = first_pixel;
  for (const Run run : runs) {
    const Id end = first + run.length();
    Place place = run.begin;
    for (std::size_t pixel = first; pixel < end;) {
      for (Id repeat = 0; repeat < stride; ++repeat, ++pixel, ++place.x) {
        places[pixel] = place;
        links[pixel][west] = static_cast<Id>(pixel - 1);
        links[pixel][east] = static_cast<Id>(pixel + 1);
      }
    }
    links[first][west] = lookup.side(run.begin.beyond(west));
    links[end - 1][east] = lookup.side(run.end);
    first = end;
  }
}

/// Gives the pixels their links to the north and south.
void Regions::link_rows(Network& network) const {
  const Lookup lookup(right_);
  const Word* const joined_north = joined_north_.bits().words;
  const Place* const places = network.places.data();
  PerFace<Id>* const links = network.links.data();
  make_room(network.latest_in_column, static_cast<std::size_t>(joined_north_.box().end[2]));
  Id* const latest = network.latest_in_column.data();
  for (Id pixel = first_pixel, end = network.end(); pixel < end; ++pixel) {
    const Place place = places[pixel];
    const Id above = std::exchange(latest[place.x], pixel) * lookup.bit(joined_north, place);
    links[pixel][north] = std::max(above, lookup.side(place, -1));
    links[pixel][south] = lookup.side(place, 1);
    links[above][south] = pixel;
  }
  links[0][south] = wall; // It stood in for the pixels that have none above.
}

} // namespace maskgauge::detail::laplace
