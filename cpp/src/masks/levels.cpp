#include "masks/levels.hpp"

#include "base/kernels/dispatch.hpp"
#include "masks/kernels/read.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace maskgauge {

Mask::Mask(const SoftMask& mask) : source_(mask.levels), soft_(&mask) {}

namespace detail {
namespace {

constexpr ElementType byte_type = ElementType::of<std::uint8_t>();
constexpr ElementType short_type = ElementType::of<std::uint16_t>();
constexpr double infinity = std::numeric_limits<double>::infinity();

double default_white(ElementType type) {
  return type == byte_type ? 255 : type == short_type ? 65535 : 1;
}

/// The white of the fewest usual bits that hold a level.
double likely_white(double top) {
  for (const double white : {1, 100, 255, 1023, 4095, 16383, 65535}) {
    if (top <= white) {
      return white;
    }
  }
  return std::ceil(top);
}

} // namespace

void Levels::open(const Mask& mask, LevelNames names, const Grid& grid) {
  names_ = names;
  rows_.width = grid.size[2];
  rows_.height = grid.frame().empty() ? 0 : grid.size[0] * grid.size[1];
  surveyed_ = 0;
  extent_ = {infinity, -infinity};
  const std::optional<double> given = mask.soft() != nullptr ? mask.soft()->white : std::nullopt;
  if (given && !(*given >= 1e-30 && *given <= 1e30)) {
    throw std::invalid_argument(std::string(names.white) + " must be a positive number, got " +
                                text(*given));
  }
  const AnyView* view = mask.view();
  view != nullptr ? take_view(*view, grid) : take_packed(mask.packed(), grid);
  const bool binary = view == nullptr || view->type.kind == NumberKind::boolean;
  default_white_ = !binary && !given;
  white_ = binary ? 255 : given.value_or(default_white(rows_.type));
}

std::byte* Levels::own_rows(Buffer<std::byte>& storage, ElementType type) {
  rows_.type = type;
  rows_.stride = rows_.width * type.bytes;
  const Index size = rows_.height * rows_.stride;
  std::byte* first = storage.reserve(size + word_bits * type.bytes);
  std::memset(first + size, 0, static_cast<std::size_t>(word_bits * type.bytes));
  rows_.first = first;
  return first;
}

void Levels::take_view(const AnyView& view, const Grid& grid) {
  const Point strides = arranged(view.byte_strides, Index{0}, grid.axes);
  const int bytes = view.type.bytes;
  const bool aligned =
      (reinterpret_cast<std::uintptr_t>(view.data) | static_cast<std::uintptr_t>(strides[1])) %
          static_cast<std::uintptr_t>(bytes) ==
      0;
  if (aligned && strides[2] == bytes && rows_.width >= word_bits &&
      (grid.size[0] == 1 || strides[0] == grid.size[1] * strides[1])) {
    rows_ = {view.data, strides[1], rows_.width, rows_.height, view.type};
  } else {
    std::byte* to = own_rows(closed_up_, view.type);
    for (Index row = 0; row < rows_.height; ++row) {
      kernels<ReadKernels>().close_up(view.data + row / grid.size[1] * strides[0] +
                                          row % grid.size[1] * strides[1],
                                      strides[2], rows_.width, bytes, to + row * rows_.stride);
    }
  }
  if (view.type.kind == NumberKind::boolean) {
    const LevelRows booleans = rows_;
    auto* to = reinterpret_cast<std::uint8_t*>(own_rows(bytes_, byte_type));
    for (Index y = 0; y < rows_.height; ++y) {
      kernels<SoftLevelKernels>().cut(booleans, y, 1, to + y * rows_.stride);
    }
  }
}

void Levels::take_packed(const PackedMask& mask, const Grid& grid) {
  const std::span<const Label> values = mask.values();
  if (values.size() > 1 || (values.size() == 1 && values[0] != 1 && values[0] != 255)) {
    throw std::invalid_argument(std::string(names_.mask) +
                                " is packed, which loses the white of its levels; give the array");
  }
  std::byte* to = own_rows(bytes_, byte_type);
  std::fill_n(to, rows_.height * rows_.stride, std::byte{0});
  reader_.read_binary(mask, names_.mask, grid, painted_);
  painted_.for_each_run([&](Index z, Index y, Index begin, Index end) {
    std::fill_n(to + (z * grid.size[1] + y) * rows_.stride + begin, end - begin, std::byte{255});
  });
}

double Levels::level_of(double threshold) const {
  if (!(threshold > 0 && threshold <= std::max(white_, 1.0))) {
    throw std::invalid_argument("threshold is " + text(threshold) + ", but the " + names_.mask +
                                "'s levels run from 0 to " + text(white_) +
                                "; give a share of white above 0 and up to 1, such as 0.5");
  }
  return threshold <= 1 ? threshold * white_ : threshold;
}

double Levels::level_above(double level) const {
  return rows_.type.kind == NumberKind::floating && rows_.type.bytes <= 4
             ? std::nextafter(static_cast<float>(level), std::numeric_limits<float>::infinity())
             : std::nextafter(level, infinity);
}

void Levels::survey(Index end) {
  const bool gapless = rows_.stride == rows_.width * rows_.type.bytes;
  while (surveyed_ < end) {
    const Index rows = gapless ? end - surveyed_ : 1;
    if (!kernels<SoftLevelKernels>().extend(rows_.type, rows_.row(surveyed_), rows * rows_.width,
                                            extent_.data())) {
      throw std::invalid_argument(std::string(names_.mask) + " holds NaN or infinity; replace " +
                                  "them first, for instance with numpy.nan_to_num");
    }
    surveyed_ += rows;
  }
  if (extent_[0] >= 0 && extent_[1] <= white_) {
    return;
  }
  if (end < rows_.height) {
    survey(rows_.height); // The advice depends on the whole range.
  }
  const auto [low, high] = extent_;
  const std::string reach = std::string(names_.mask) + " has levels from " + text(low) + " to " +
                            text(high) + ", which " + (low < 0 ? "go below 0" : "exceed white") +
                            " (the range is 0 to " + text(white_) + "); ";
  if (low < 0 || high < 1.5 * white_) {
    throw std::invalid_argument(reach + "apply a sigmoid if they are logits, or clip them if " +
                                "resizing made them overshoot");
  }
  throw std::invalid_argument(reach + "set " + names_.white + " to the level that means fully " +
                              "opaque, which may be " + text(likely_white(high)));
}

void Levels::check_range(Index end) {
  if (rows_.type.kind != NumberKind::unsigned_integer || rows_.type.bytes > 2 ||
      white_ < default_white(rows_.type)) {
    survey(end);
  }
}

std::array<double, 2> Levels::extent() {
  survey(rows_.height);
  return rows_.height > 0 ? extent_ : std::array<double, 2>{};
}

void Levels::check_white(bool cut) {
  if (!default_white_ || white_ == 1) {
    return;
  }
  const auto is_doubtful = [&](double top) {
    return cut                       ? top < white_ / 2
           : rows_.type == byte_type ? top <= 1
                                     : top <= 4095 || top == 16383;
  };
  // A few rows nearly always settle it.
  constexpr Index tries = 8;
  std::array<double, 2> seen{};
  for (Index turn = 0; turn < tries && rows_.height > 0; ++turn) {
    const Index y = (tries / 2 + 3 * turn) % tries * rows_.height / tries;
    kernels<SoftLevelKernels>().extend(rows_.type, rows_.row(y), rows_.width, seen.data());
    if (seen[1] >= white_ / 2) {
      return;
    }
  }
  if (const double top = extent()[1]; top > 0 && is_doubtful(top)) {
    refuse_white(likely_white(top));
  }
}

void Levels::refuse_white(double likely) {
  throw std::invalid_argument(
      std::string(names_.mask) + " reaches only " + text(extent()[1]) + " of " + text(white_) +
      ", so its white is in doubt; set " + names_.white + " to " + text(likely) +
      " if that means fully opaque, or to " + text(white_) + " if it is that faint");
}

const float* Levels::row(Index y, const LevelScale& scale) {
  if (rows_.type == ElementType::of<float>() && scale.offset == 0 && scale.divisor == 1) {
    return rows_.row<float>(y);
  }
  const Index width = std::max(rows_.width, word_bits);
  float* out = row_.reserve(width);
  kernels<SoftLevelKernels>().scale(rows_, {{0, y, 0}, {1, y + 1, width}}, scale, out, 0);
  return out;
}

void Levels::at_least(double level, Bitmap& out) {
  const SoftLevelKernels& kernel = kernels<SoftLevelKernels>();
  out.allocate({{}, {1, rows_.height, rows_.width}});
  const bool in_place = rows_.type == byte_type && level >= 0 && level <= 255;
  std::uint8_t* bytes = cut_.reserve(rows_.width + word_bits);
  std::fill_n(bytes, word_bits, 0);
  for (Index y = 0; y < rows_.height; ++y) {
    if (!in_place) {
      kernel.cut(rows_, y, level, bytes);
    }
    kernel.pack_at_least(in_place ? rows_.row<std::uint8_t>(y) : bytes, rows_.width,
                         static_cast<std::uint8_t>(in_place ? std::ceil(level) : 1),
                         out.writable().at(0, y, 0), rows_.height);
  }
}

const std::uint8_t* Levels::cut(double level) {
  std::uint8_t* bytes = cut_.reserve(rows_.height * rows_.width);
  for (Index y = 0; y < rows_.height; ++y) {
    kernels<SoftLevelKernels>().cut(rows_, y, level, bytes + y * rows_.width);
  }
  return bytes;
}

} // namespace detail
} // namespace maskgauge
