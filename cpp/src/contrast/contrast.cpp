#include "contrast/contrast.hpp"

#include "base/kernels/dispatch.hpp"
#include "base/parallel.hpp"
#include "contrast/colour.hpp"
#include "contrast/grey.hpp"
#include "contrast/mass_bins.hpp"
#include "masks/read.hpp"

#include <cmath>
#include <limits>

namespace maskgauge {
namespace detail {
namespace {

/// The span of explicit bins where the options or the type settle it.
std::optional<std::array<double, 2>> fixed_range(ElementType type, const ContrastOptions& options) {
  if (options.range || type.bytes != 1 || type.kind == NumberKind::boolean) {
    return options.range;
  }
  const double low = type.kind == NumberKind::signed_integer ? -128 : 0;
  return std::array{low, low + 256};
}

void bin_levels(const LevelList& levels, const EqualBins& bins, Histograms& out) {
  out.inside.assign(static_cast<std::size_t>(bins.bins), 0);
  out.outside.assign(out.inside.size(), 0);
  std::vector<double> values(levels.entries().size());
  std::ranges::transform(levels.entries(), values.begin(), &GreyLevel::value);
  std::vector<std::int32_t> codes(values.size());
  kernels<ContrastKernels>().encode(values.data(), levels.size(), bins, -1, codes.data());
  for (Index level = 0; level < levels.size(); ++level) {
    const auto bin = static_cast<std::size_t>(codes[static_cast<std::size_t>(level)]);
    const auto [inside, outside] = levels.counts(level, level + 1);
    out.inside[bin] += inside;
    out.outside[bin] += outside;
  }
}

Dims without_channels(const Dims& values, std::size_t rank) {
  return Dims(std::span(values.begin(), rank));
}

} // namespace

struct ContrastMeter::Scratch {
  void count_explicit(const ContrastOptions& options, Index bins) {
    auto range = fixed_range(sides.type(), options);
    const bool by_level = sides.channels() == 1 && GreyLevels::is_exact(sides.type());
    const LevelList* levels = by_level ? &grey.find(sides, options) : nullptr;
    const bool check = range && sides.type().kind == NumberKind::floating;
    if (!range) {
      range.emplace();
      if (by_level && levels->size() > 0) {
        range = {levels->value(0), grey.top()};
      } else if (sides.count(0) + sides.count(1) > 0) {
        range = sides.extent();
      }
    }
    const EqualBins equal = equal_bins((*range)[0], (*range)[1], bins);
    by_level ? bin_levels(*levels, equal, result)
             : count_equal_bins(sides, equal, check, tallies, result);
    result.shape.assign(static_cast<std::size_t>(sides.channels()), bins);
    result.edges.resize(static_cast<std::size_t>(bins) + 1);
    for (Index edge = 0; edge <= bins; ++edge) {
      result.edges[static_cast<std::size_t>(edge)] = bin_edge(equal, edge);
    }
  }

  void count(const ContrastOptions& options) {
    if (options.bins) {
      count_explicit(options, *options.bins);
      return;
    }
    // Grey that is stored as colour lies in one cell of chroma, and is quicker to count as grey.
    const int stored_channels = sides.channels();
    sides.drop_idle_channels(options);
    result.inside.clear();
    result.outside.clear();
    result.edges.clear();
    if (sides.channels() > 1) {
      colour.append_bins(sides, options, result);
    } else {
      const LevelList& levels = grey.find(sides, options);
      append_by_mass(levels, starts, result);
      std::transform(starts.begin(), starts.end() - 1, std::back_inserter(result.edges),
                     [&](Index start) { return levels.value(start); });
      result.edges.push_back(grey.top());
    }
    result.shape.assign(1, std::ssize(result.inside));
    if (stored_channels > 1) {
      result.edges.clear();
    }
  }

  Sides sides;
  GreyLevels grey;
  ColourBins colour;
  Tallies tallies;
  std::vector<Index> starts;
  Histograms result;
};

ContrastMeter::ContrastMeter() = default;
ContrastMeter::ContrastMeter(ContrastMeter&&) noexcept = default;
ContrastMeter& ContrastMeter::operator=(ContrastMeter&&) noexcept = default;
ContrastMeter::~ContrastMeter() = default;

const Histograms& ContrastMeter::histograms(const AnyView& image, const Grid& grid,
                                            const Bitmap& inside, const ContrastOptions& options) {
  check_options(options);
  Point shape{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    shape[grid.axes[axis]] = grid.size[axis];
  }
  check_image(image, Dims(std::span<const Index>(shape).last(grid.rank)));
  if (options.bins && image.shape.size() > grid.rank) {
    const Index channels = image.shape[grid.rank];
    if (std::pow(static_cast<double>(*options.bins), static_cast<double>(channels)) > max_bins) {
      throw std::invalid_argument("bins is " + std::to_string(*options.bins) + " for each of " +
                                  std::to_string(channels) + " channels, which makes more than " +
                                  std::to_string(max_bins) + " in all; give fewer");
    }
  }
  // Held here meanwhile, so that an exception cannot leave half-counted tables for the next call.
  auto scratch = scratch_ ? std::move(scratch_) : std::make_unique<Scratch>();
  scratch->sides.split(image, grid, inside, options);
  scratch->count(options);
  scratch_ = std::move(scratch);
  return scratch_->result;
}

void check_image(const AnyView& image, const Dims& mask_shape) {
  check_view(image, "image");
  const std::size_t rank = mask_shape.size();
  const bool has_channels = image.shape.size() == rank + 1 && image.shape[rank] >= 1 &&
                            image.shape[rank] <= most_channels;
  if ((has_channels ? without_channels(image.shape, rank) : image.shape) != mask_shape) {
    throw std::invalid_argument("image has shape " + text(image.shape) + " but the mask has " +
                                text(mask_shape) +
                                "; give an image of the mask's size, with up to 4 channels last");
  }
}

namespace {

/// Runs `use` on the histograms. Each thread keeps its scratch memory, unless that has grown large.
template <class Use>
auto with_histograms(const AnyView& image, const Mask& mask, const ContrastOptions& options,
                     Use use) {
  struct Workspace {
    Reader reader;
    Bitmap inside;
    ContrastMeter meter;
  };
  constexpr Index most_kept_pixels = Index{1} << 22;
  constexpr Index most_kept_bins = Index{1} << 16;
  thread_local std::unique_ptr<Workspace> kept;

  if (mask.view() != nullptr) {
    check_view(*mask.view(), "mask");
  }
  const Dims& shape = mask.shape();
  check_image(image, shape);
  const Grid grid(shape, {},
                  memory_order(shape, without_channels(image.byte_strides, shape.size())));
  auto space = kept ? std::move(kept) : std::make_unique<Workspace>();
  space->reader.read_binary(mask, "mask", grid, space->inside);
  const Histograms& histograms = space->meter.histograms(image, grid, space->inside, options);
  if (grid.frame().volume() <= most_kept_pixels &&
      std::ssize(histograms.inside) <= most_kept_bins) {
    kept = std::move(space);
  }
  return use(histograms);
}

} // namespace
} // namespace detail

double Histograms::bhattacharyya() const {
  Index inside_total = 0;
  Index outside_total = 0;
  double sum = 0;
  for (std::size_t bin = 0; bin < inside.size(); ++bin) {
    inside_total += inside[bin];
    outside_total += outside[bin];
    if (const Index product = inside[bin] * outside[bin]; product != 0) {
      sum += std::sqrt(static_cast<double>(product));
    }
  }
  const auto product = static_cast<double>(inside_total * outside_total);
  return product == 0 ? std::numeric_limits<double>::quiet_NaN()
                      : std::min(1.0, sum / std::sqrt(product));
}

void check_options(const ContrastOptions& options) {
  detail::check_threads(options.threads);
  if (options.margin && !(*options.margin >= 1 && std::isfinite(*options.margin))) {
    throw std::invalid_argument("margin must be a finite distance of at least 1 pixel, got " +
                                detail::text(*options.margin) +
                                "; leave it out to use the whole frame");
  }
  if (options.bins && (*options.bins < 1 || *options.bins > max_bins)) {
    throw std::invalid_argument("bins must be from 1 to " + std::to_string(max_bins) + ", got " +
                                std::to_string(*options.bins));
  }
  if (options.range) {
    const auto [low, high] = *options.range;
    if (!(low < high && std::isfinite(low) && std::isfinite(high))) {
      throw std::invalid_argument("range must be two finite numbers, the lower first, got (" +
                                  detail::text(low) + ", " + detail::text(high) + ")");
    }
  }
}

Histograms contrast_histograms(const AnyView& image, const Mask& mask,
                               const ContrastOptions& options) {
  return detail::with_histograms(image, mask, options, [](const Histograms& all) { return all; });
}

double bhattacharyya(const AnyView& image, const Mask& mask, const ContrastOptions& options) {
  return detail::with_histograms(image, mask, options, std::mem_fn(&Histograms::bhattacharyya));
}

} // namespace maskgauge
