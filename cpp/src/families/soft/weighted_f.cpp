#include "families/soft/weighted_f.hpp"

#include "families/soft/tiles.hpp"

#include <cmath>
#include <limits>
#include <tuple>

namespace maskgauge::detail {
namespace {

// A background pixel within the filter's reach of the object has its nearest one within this.
constexpr Index search_reach = 4;
constexpr Index margin = dependency_reach + search_reach;
// Beyond this distance, a pixel's weight is within 1e-7 of its limit.
constexpr Index most_distance = 120;

struct Offset {
  Index y;
  Index x;
};

/// Nearest first. Ties go to the left and then up, as in SciPy and so in the kits.
std::vector<Offset> offsets_by_distance() {
  std::vector<Offset> offsets;
  for (Index y = -search_reach; y <= search_reach; ++y) {
    for (Index x = -search_reach; x <= search_reach; ++x) {
      if ((x != 0 || y != 0) && x * x + y * y <= 2 * dependency_reach * dependency_reach) {
        offsets.push_back({y, x});
      }
    }
  }
  std::ranges::sort(offsets, {}, [](const Offset& to) {
    return std::tuple(to.x * to.x + to.y * to.y, to.x, to.y);
  });
  return offsets;
}

/// One factor of a Gaussian with a deviation of 5 pixels, from the middle outward.
std::array<float, dependency_reach + 1> dependency_weights() {
  const auto bell = [](Index x) { return std::exp(-static_cast<double>(x * x) / (2 * 5 * 5)); };
  double sum = 0;
  for (Index x = -dependency_reach; x <= dependency_reach; ++x) {
    sum += bell(x);
  }
  std::array<float, dependency_reach + 1> weights{};
  for (Index x = 0; x <= dependency_reach; ++x) {
    weights[static_cast<std::size_t>(x)] = static_cast<float>(bell(x) / sum);
  }
  return weights;
}

/// The object in a tile's patch: a word for each row, with the margin.
class PatchBits {
public:
  PatchBits(const Bitmap& object, const Tile& tile)
      : box_(tile.box.grown({0, margin, margin})), frame_(object.box()) {
    const Index column = box_.begin[2] >> 6;
    const Index shift = box_.begin[2] & 63;
    const Bits bits = object.bits();
    for (Index y = 0; y < box_.length(1); ++y) {
      rows_[y] = bits.word(0, box_.begin[1] + y, column) >> shift |
                 bits.word(0, box_.begin[1] + y, column + 1) << (63 - shift) << 1;
    }
  }

  /// Gives each background pixel that the filter meets the share of the nearest pixel of the
  /// object. Beyond the frame there is no error, so the share there is 1.
  void extend_shares(const Tile& tile, Patch& shares) const {
    static const std::vector<Offset> offsets = offsets_by_distance();
    const Word across = bit_range(-box_.begin[2], frame_.end[2] - box_.begin[2]);
    for (Index y = search_reach; y < box_.length(1) - search_reach; ++y) {
      Word chosen = 0;
      for (Index row = std::max<Index>(y - margin - dependency_reach, 0);
           row < std::min(y - search_reach + 1, tile.box.length(1)); ++row) {
        chosen |= tile.rows[row];
      }
      chosen |= chosen << 1;
      chosen |= chosen << 2;
      const Word met = (chosen | chosen << 3) << search_reach;
      const Index frame_y = box_.begin[1] + y;
      const Word within = frame_y >= 0 && frame_y < frame_.end[1] ? across : 0;
      float* row = shares.values + y * Tile::stride;
      for (Word beyond = met & ~within; beyond != 0; beyond &= beyond - 1) {
        row[std::countr_zero(beyond)] = 1;
      }
      Word left = met & within & ~rows_[y];
      for (auto to = offsets.begin(); left != 0; ++to) {
        Word found = left & std::rotr(rows_[y + to->y], static_cast<int>(to->x));
        for (left ^= found; found != 0; found &= found - 1) {
          float* pixel = row + std::countr_zero(found);
          *pixel = pixel[to->y * Tile::stride + to->x];
        }
      }
    }
  }

private:
  Box box_;
  Box frame_;
  Word rows_[Tile::most_height + 2 * margin]{};
};

} // namespace

double WeightedF::missed(const Bitmap& object, Levels& map, const LevelScale& scale) {
  static const std::array weights = dependency_weights();
  map.at_least(scale.offset + scale.divisor, bright_);
  wrong_.assign(targets_, BitOp::subtract, bright_);
  Patch shares{};
  TileSums sums;
  for_each_tile(wrong_, [&](const Tile& tile) {
    read_patch(map.rows(), scale, tile, margin, shares);
    PatchBits(object, tile).extend_shares(tile, shares);
    kernels<SaliencyKernels>().add_dependent_errors(
        tile, shares.values + margin * Tile::stride + margin, weights.data(), sums);
  });
  return sums.total();
}

double WeightedF::near_background(const Bitmap& object, Levels& map, const LevelScale& scale) {
  map.at_least(map.level_above(scale.offset), bright_);
  wrong_.assign(bright_, targets_.box().grown(most_distance) & object.box());
  wrong_.apply(BitOp::subtract, targets_);
  wrong_.shrink();
  if (wrong_.box().empty()) {
    return 0;
  }
  Box room = wrong_.box();
  room.end[2] += Tile::most_width;
  distances_.allocate(room);
  const FloatWindow& window = distances_.window();
  nearest_.write(targets_, wrong_, window);
  Patch shares{};
  TileSums sums;
  for_each_tile(wrong_, [&](const Tile& tile) {
    read_patch(map.rows(), scale, tile, 0, shares);
    kernels<SaliencyKernels>().add_near_shares(
        tile, shares, window.at(0, tile.box.begin[1], tile.box.begin[2]), window.stride[1], sums);
  });
  return sums.total();
}

double WeightedF::measure(const Bitmap& object, Levels& map, const LevelScale& scale,
                          double background_sum, const Grid& grid, int threads) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  nearest_.prepare(grid.in_pixels(), threads);
  targets_.assign(object);
  targets_.shrink();
  const auto area = static_cast<double>(targets_.count());
  const double found = area - missed(object, map, scale);
  const double added = 2 * background_sum - near_background(object, map, scale);
  const double recall = found / area;
  const double precision = found / (found + added + epsilon);
  return 2 * recall * precision / (recall + precision + epsilon);
}

} // namespace maskgauge::detail
