// One side of a soft pair: its levels, its white, and the checks on both.
#pragma once

#include "base/grid.hpp"
#include "masks/kernels/levels.hpp"
#include "masks/read.hpp"

#include <maskgauge/soft_mask.hpp>

namespace maskgauge::detail {

/// How messages name an argument, and the option that gives its white.
struct LevelNames {
  const char* mask;
  const char* white;
};
inline constexpr LevelNames reference_names{"reference", "reference_white"};
inline constexpr LevelNames prediction_names{"prediction", "white"};

/// Reads the caller's memory in place where its rows allow. Nothing is checked until it is asked
/// for, so that a check can share a pass with other work. A volume's slices follow each other.
class Levels {
public:
  /// The mask must have passed check_view, and outlive the reading.
  void open(const Mask& mask, LevelNames names, const Grid& grid);

  [[nodiscard]] const LevelRows& rows() const { return rows_; }
  [[nodiscard]] double white() const { return white_; }
  [[nodiscard]] bool has_default_white() const { return default_white_; }
  /// Whether the levels are bytes whose white is 255.
  [[nodiscard]] bool is_bytes() const {
    return rows_.type == ElementType::of<std::uint8_t>() && white_ == 255;
  }
  [[nodiscard]] LevelScale shares() const { return {0, white_}; }
  /// The level of a threshold, which is a share of white if it is at most 1.
  [[nodiscard]] double level_of(double threshold) const;
  /// The least level above `level` that the type can hold.
  [[nodiscard]] double level_above(double level) const;

  /// Throws unless the rows before `end` lie between 0 and white.
  void check_range(Index end);
  /// The least and the greatest level, after checking the range of all rows.
  std::array<double, 2> extent();
  /// Throws if the levels put the default white in doubt. For a `cut`, all do that stay below half
  /// of it, since a share of a wrong white would leave nothing.
  void check_white(bool cut = false);
  /// Throws, since white may be `likely` as well as the default.
  [[noreturn]] void refuse_white(double likely);

  /// A scaled row, in place or in memory that the next call reuses. At least 64 can be read.
  const float* row(Index y, const LevelScale& scale);
  /// The pixels of an image that are at least `level`, in the whole frame's box.
  void at_least(double level, Bitmap& out);
  /// The same as dense bytes, in memory that the next call reuses.
  const std::uint8_t* cut(double level);

private:
  void take_view(const AnyView& view, const Grid& grid);
  void take_packed(const PackedMask& mask, const Grid& grid);
  /// Makes room in `storage` for rows of the type, and returns the same rows as writable.
  std::byte* own_rows(Buffer<std::byte>& storage, ElementType type);
  void survey(Index end);

  LevelRows rows_;
  LevelNames names_{};
  double white_ = 1;
  bool default_white_ = true;
  Index surveyed_ = 0;
  std::array<double, 2> extent_{};
  Buffer<std::byte> closed_up_;
  Buffer<std::byte> bytes_;
  Buffer<std::uint8_t> cut_;
  Buffer<float> row_;
  Reader reader_;
  Bitmap painted_;
};

} // namespace maskgauge::detail
