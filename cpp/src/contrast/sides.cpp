#include "contrast/sides.hpp"

#include "base/kernels/dispatch.hpp"
#include "base/parallel.hpp"
#include "masks/kernels/levels.hpp"

#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

namespace maskgauge::detail {
namespace {

constexpr Index band_pixels = Index{1} << 17;
// A thread takes about as long to start, and to have its tables added up, as this many to count.
constexpr Index thread_pixels = Index{1} << 19;
// Shifting bitmaps costs in proportion to the margin. Beyond this, distances are quicker.
constexpr double most_shifted_margin = 200;
constexpr double infinity = std::numeric_limits<double>::infinity();

} // namespace

void Sides::split(const AnyView& image, const Grid& grid, const Bitmap& inside,
                  const ContrastOptions& options) {
  const bool has_channels = image.shape.size() > grid.rank;
  type_ = image.type;

  strides_ = arranged(Dims(std::span(image.byte_strides.begin(), grid.rank)), Index{0}, grid.axes);
  row_ = {.first = image.data,
          .stride = strides_[2],
          .channel_stride = has_channels ? image.byte_strides[grid.rank] : 0,
          .channels = has_channels ? static_cast<int>(image.shape[grid.rank]) : 1,
          .element_bytes = type_.bytes};

  inside_ = &inside;
  size_ = grid.size;
  const auto across = static_cast<double>(grid.size[0] + grid.size[1] + grid.size[2]);
  counts_[0] = inside.count();
  has_outside_ = has_margin_ = options.margin && (*options.margin < across || counts_[0] == 0);
  if (has_outside_) {
    surround(grid, *options.margin, options.threads);
  }
  box_ = has_outside_ ? outside_.box() : grid.frame();
  counts_[1] = has_outside_ ? outside_.count() : box_.volume() - counts_[0];

  const Index pixels = counts_[0] + counts_[1];
  const Index rows = box_.empty() ? 0 : box_.length(0) * box_.length(1);
  bands_ = std::min(rows, 1 + pixels / band_pixels);
  // Each worker has its own tables, which must not outweigh its pixels.
  const double cells = std::pow(static_cast<double>(options.bins.value_or(1)), channels());
  const Index grain = std::max(thread_pixels, 4 * static_cast<Index>(cells));
  spaces_in_use_ = static_cast<std::size_t>(workers_for(options.threads, pixels, grain));
  spaces_.resize(std::max(spaces_.size(), spaces_in_use_));
}

void Sides::surround(const Grid& grid, double margin, int threads) {
  const Bitmap& inside = *inside_;
  if (inside.box().empty()) {
    outside_.clear();
    return;
  }
  const auto reach = static_cast<Index>(std::min(margin, static_cast<double>(max_side)));
  const Box box = inside.box().grown(reach) & grid.frame();
  outside_.clear(box);
  if (box.length(0) > 1 || margin > most_shifted_margin) {
    Grid in_pixels = grid;
    in_pixels.step = {1, 1, 1};
    nearest_.prepare(in_pixels, threads);
    distances_.allocate(box);
    widened_.assign_complement(inside, box);
    nearest_.write(inside, widened_, distances_.window());
    widened_.for_each_run([&](Index z, Index y, Index begin, Index end) {
      for (Index x = begin; x < end; ++x) {
        if (distances_.at(z, y, x) <= static_cast<float>(margin)) {
          outside_.set(z, y, x);
        }
      }
    });
    return;
  }
  // A disc is a stack of rows that widen toward its middle.
  widened_.assign(inside, inside.box().grown({0, 0, reach}) & grid.frame());
  Index width = 0;
  for (Index rise = reach; rise >= 0; --rise) {
    while (std::sqrt(static_cast<double>((width + 1) * (width + 1) + rise * rise)) <= margin) {
      ++width;
      widened_.apply(BitOp::unite, inside, {0, 0, width});
      widened_.apply(BitOp::unite, inside, {0, 0, -width});
    }
    outside_.apply(BitOp::unite, widened_, {0, rise, 0});
    outside_.apply(BitOp::unite, widened_, {0, -rise, 0});
  }
  outside_.apply(BitOp::subtract, inside);
}

void Sides::hand_out_frame(std::size_t worker, Index band, bool by_mask, const Visit& visit) const {
  const Bits inside = inside_->bits();
  const Box masked = by_mask ? inside.box : Box{};
  const bool unbroken = strides_[1] == size_[2] * row_.stride;
  const Index rows = size_[0] * size_[1];
  const Index end = rows * (band + 1) / bands_;
  for (Index row = rows * band / bands_; row < end;) {
    const Index z = size_[0] == 1 ? 0 : row / size_[1];
    const Index y = row - z * size_[1];
    const bool is_ahead = z >= masked.begin[0] && z < masked.end[0] && y < masked.end[1];
    const std::byte* first = row_.first + z * strides_[0] + y * strides_[1];
    Batch batch{worker, static_cast<std::size_t>(band), 1, 0, first, first, nullptr};
    Index taken = 1;
    if (is_ahead && y >= masked.begin[1]) {
      batch.inside = {inside.at(z, y, masked.first_column()), masked.length(0) * masked.length(1),
                      masked.first_column(), masked.end_column() - masked.first_column()};
    } else if (unbroken) {
      taken = std::min((is_ahead ? masked.begin[1] : size_[1]) - y, end - row);
    }
    batch.count = taken * size_[2];
    visit(batch);
    row += taken;
  }
}

void Sides::gather_band(std::size_t worker, Index band, Pass pass, const Visit& visit) {
  const std::size_t gathered_sides = pass == Pass::frame_and_inside ? 1 : 2;
  constexpr Index most_words = Batch::most_pixels / word_bits / 4;
  const auto gather = kernels<PixelKernels>().gather;
  const Index pixel_bytes = Index{row_.channels} * row_.element_bytes;
  const Index full = (Batch::most_pixels - most_words * word_bits) * pixel_bytes;
  const std::array<Bits, 2> bits{inside_->bits(), outside_.bits()};
  std::array<std::byte*, 2> begins{};
  for (std::size_t side = 0; side < 2; ++side) {
    begins[side] = spaces_[worker].pixels[side].reserve(Batch::most_pixels * pixel_bytes + 64);
  }
  std::array<std::byte*, 2> ends = begins;
  PixelRow row = row_;
  const auto flush = [&](std::size_t side) {
    if (const Index count = (ends[side] - begins[side]) / pixel_bytes; count > 0) {
      const std::byte* upcoming = row.first + box_.begin[2] * row.stride;
      visit({worker, static_cast<std::size_t>(band), side, count, begins[side], upcoming, nullptr});
    }
    ends[side] = begins[side];
  };

  const Index rows = box_.length(0) * box_.length(1);
  const Index first = rows * band / bands_;
  Index z = box_.begin[0] + first / box_.length(1);
  Index y = box_.begin[1] + first % box_.length(1);
  const Index band_rows = rows * (band + 1) / bands_ - first;
  for (Index done = 0; done < band_rows; ++done) {
    row.first = row_.first + z * strides_[0] + y * strides_[1];
    for (std::size_t side = 0; side < gathered_sides; ++side) {
      const Box& box = bits[side].box;
      if (z < box.begin[0] || z >= box.end[0] || y < box.begin[1] || y >= box.end[1] ||
          (pass == Pass::samples && !lattices_[side].has_row(y))) {
        continue;
      }
      for (Index column = box.first_column(); column < box.end_column(); column += most_words) {
        WordRow words{bits[side].at(z, y, column), box.length(0) * box.length(1), column,
                      std::min(most_words, box.end_column() - column)};
        std::array<Word, most_words> sample; // NOLINT(cppcoreguidelines-pro-type-member-init)
        if (pass == Pass::samples) {
          for (Index index = 0; index < words.count; ++index) {
            sample[static_cast<std::size_t>(index)] =
                words.first[index * words.step] & lattices_[side].in_column(column + index);
          }
          words = {sample.data(), 1, column, words.count};
        }
        ends[side] = gather(row, words, ends[side]);
        if (ends[side] - begins[side] > full) {
          flush(side);
        }
      }
    }
    if (++y == box_.end[1]) {
      y = box_.begin[1];
      ++z;
    }
  }
  flush(0);
  flush(1);
}

void Sides::drop_idle_channels(const ContrastOptions& options) {
  if (channels() == 1 || counts_[0] == 0) {
    return;
  }
  const PixelKernels& kernel = kernels<PixelKernels>();
  // One pixel of the object gives nearly every colour image away.
  const Bits inside = inside_->bits();
  const Word* word = inside.words;
  while (*word == 0) {
    ++word;
  }
  const Word bit = Word{1} << std::countr_zero(*word);
  const Index place = word - inside.words;
  PixelRow row = row_;
  row.first += (inside.box.begin[1] + place % inside.box.length(1)) * strides_[1];
  std::array<std::byte, most_channels * sizeof(double) + 64> example{};
  kernel.gather(row, {&bit, 0, inside.box.first_column() + place / inside.box.length(1), 1},
                example.data());
  std::atomic<bool> grey = kernel.is_grey(row, example.data(), 1, example.data());
  if (!grey) {
    return;
  }
  if (channels() != 3) { // An alpha that is out of range, or NaN, is not idle.
    double alpha = 0;
    kernel.widen(type_, example.data() + Index{channels() - 1} * type_.bytes, 0, 1, &alpha);
    const auto [low, high] = options.range.value_or(std::array{-infinity, infinity});
    if (!std::isfinite(alpha) || alpha < low || alpha > high) {
      return;
    }
  }
  for_each([&](const Batch& batch) {
    if (grey && !kernel.is_grey(row, batch.pixels, batch.count, example.data())) {
      grey = false;
    }
  });
  row_.channels = grey ? 1 : row_.channels;
}

bool Sides::can_read_in_place() const {
  return !has_margin_ && row_.stride == Index{row_.element_bytes} * channels() &&
         (channels() == 1 || row_.channel_stride == row_.element_bytes) &&
         box_.length(2) >= word_bits;
}

Pass Sides::quickest_pass() const {
  // Counting a colour twice costs as much as gathering several.
  const bool repays = channels() == 1 ? counts_[0] < 2 * counts_[1] : 4 * counts_[0] < counts_[1];
  return can_read_in_place() && repays ? Pass::frame_and_inside : Pass::sides;
}

void Sides::need_outside() {
  if (!std::exchange(has_outside_, true)) {
    outside_.assign_complement(*inside_, box_);
  }
}

std::array<bool, 2> Sides::choose_samples(double least_pixels) {
  need_outside();
  lattices_[0].fit(*inside_, counts_[0], least_pixels, size_);
  lattices_[1].fit(outside_, counts_[1], least_pixels, size_);
  return {lattices_[0].step() == 1, lattices_[1].step() == 1};
}

void Sides::for_each(const Visit& visit, Pass pass) {
  if (pass == Pass::sides) {
    need_outside();
  }
  parallel_for(bands_, pass == Pass::samples ? 1 : static_cast<int>(workers()),
               [&](int worker, Index band) {
                 const auto own = static_cast<std::size_t>(worker);
                 if (pass != Pass::sides && pass != Pass::samples) {
                   hand_out_frame(own, band, pass == Pass::frame_by_mask, visit);
                 }
                 if (pass != Pass::frame && pass != Pass::frame_by_mask) {
                   gather_band(own, band, pass, visit);
                 }
               });
}

void Sides::for_each_widened(const Visit& visit, Pass pass) {
  const Index pixel_bytes = Index{channels()} * type_.bytes;
  const auto widen = [&](const Batch& all) {
    Batch batch = all;
    batch.planes = spaces_[all.worker].planes.reserve(most_channels * Batch::most_pixels);
    for (Index begin = 0; begin < all.count; begin += Batch::most_pixels) {
      batch.pixels = all.pixels + begin * pixel_bytes;
      batch.count = std::min(Batch::most_pixels, all.count - begin);
      for (Index channel = 0; channel < channels(); ++channel) {
        kernels<PixelKernels>().widen(type_, batch.pixels + channel * type_.bytes, pixel_bytes,
                                      batch.count, batch.planes + channel * Batch::most_pixels);
      }
      visit(batch);
    }
  };
  for_each(std::ref(widen), pass);
}

std::array<double, 2> Sides::extent() {
  std::array extent{infinity, -infinity};
  for (Space& space : spaces_) {
    space.extent = extent;
  }
  for_each([this](const Batch& batch) { check_finite(batch); },
           quickest_pass() == Pass::sides ? Pass::sides : Pass::frame);
  for (const Space& space : spaces_) {
    extent = {std::min(extent[0], space.extent[0]), std::max(extent[1], space.extent[1])};
  }
  return extent;
}

void Sides::check_finite(const Batch& batch) {
  if (!kernels<SoftLevelKernels>().extend(type_, batch.pixels, batch.count * channels(),
                                          spaces_[batch.worker].extent.data())) {
    throw std::invalid_argument(
        "image holds NaN or infinity; replace them first, for instance with numpy.nan_to_num");
  }
}

} // namespace maskgauge::detail
