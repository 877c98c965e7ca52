#include "laplace/unmatched.hpp"

namespace maskgauge::detail::laplace {
namespace {

/// Paints the chosen regions, in the smallest box.
template <class Chosen> void paint(const Regions& regions, Bitmap& out, Chosen chosen) {
  out.clear(regions.box());
  const BitsOf<Word> bits = out.writable();
  for (const Region& region : regions.all()) {
    if (!chosen(region)) {
      continue;
    }
    for (const Run& run : regions.runs(region)) {
      for (Index x = run.begin & -word_bits; x < run.end; x += word_bits) {
        *bits.at(0, run.y, x >> 6) |= bit_range(run.begin - x, run.end - x);
      }
    }
  }
  out.shrink();
}

} // namespace

const Bitmap& Unmatched::pixels(const Regions& regions) {
  paint(regions, pixels_, [](const Region& region) { return !region.matched(); });
  return pixels_;
}

/// A stray blob, and a hole in the prediction, have the prediction's contour around them.
void Unmatched::find_pixels(const Regions& regions, bool to_reference) {
  paint(regions, queries_, [&](const Region& region) {
    return region.touches_inner != region.touches_outer &&
           (region.false_positive == region.touches_outer) == to_reference;
  });
}

void Unmatched::find_faces(const Regions& regions, bool to_reference) {
  find_pixels(regions, to_reference);
  faces_.clear();
  measured_.assign(queries_);
  queries_.clear(measured_.box().grown(1) & regions.box());
  right_.assign(regions.inner_pixels(), queries_.box());
  right_.apply(BitOp::unite, regions.outer_pixels());
  for (std::size_t face = 0; face < face_count; ++face) {
    const Place offset = Place{}.beyond(face);
    rim_.assign(measured_);
    rim_.apply(BitOp::intersect, right_, {0, offset.y, offset.x});
    queries_.apply(BitOp::unite, rim_);
    queries_.apply(BitOp::unite, rim_, {0, -offset.y, -offset.x});
    for_each_place(rim_, [&](Place pixel) { faces_.push_back({pixel, pixel.beyond(face)}); });
  }
}

void Unmatched::measure(Pair& pair, bool to_reference) {
  if (!queries_.box().empty()) {
    distances_.allocate(queries_.box());
    const Bitmap& other = pair.filled(to_reference ? pair.reference() : pair.prediction());
    pair.nearest().write_signed(other, queries_, distances_.window());
  }
}

} // namespace maskgauge::detail::laplace
