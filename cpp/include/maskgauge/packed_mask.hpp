// A mask or label image that has been read once and keeps only its non-zero pixels.
#pragma once

#include <maskgauge/view.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace maskgauge {
namespace detail {
class Pieces;
}

/// For each non-zero value, its pixels in groups of 64, a bit each. Objects may overlap.
/// Immutable: copies share their storage, and any number of threads may read one.
class PackedMask {
public:
  /// Reads the view once. Throws unless every value is a whole number.
  explicit PackedMask(const AnyView& mask);
  /// For the library's own decoders.
  explicit PackedMask(std::shared_ptr<const detail::Pieces> pieces);
  /// Joins volumes along their first axis. They were read from row-major views.
  [[nodiscard]] static PackedMask concatenated(std::span<const PackedMask> slabs);
  /// The objects of several masks of one shape and order in memory, which may then overlap.
  [[nodiscard]] static PackedMask united(std::span<const PackedMask> layers);

  [[nodiscard]] const Dims& shape() const;
  /// The non-zero values that occur, ascending.
  [[nodiscard]] std::span<const Label> values() const;
  /// How many pixels hold a non-zero `value`.
  [[nodiscard]] Index area(Label value) const;
  /// Renames values by (from, to). Several may become one; those not named become 0.
  [[nodiscard]] PackedMask relabeled(std::span<const std::pair<Label, Label>> mapping) const;
  /// Writes the dense image. Where objects overlap, the larger value wins.
  void unpack(const View<Label>& out) const;
  /// The same in a narrower type. Throws if a value does not fit it.
  void unpack(const View<std::int32_t>& out) const;
  void unpack(const View<std::uint16_t>& out) const;
  void unpack(const View<std::uint8_t>& out) const;

  [[nodiscard]] const detail::Pieces& pieces() const { return *pieces_; }

private:
  std::shared_ptr<const detail::Pieces> pieces_;
};

/// Makes a PackedMask from a decoder's rows or runs, with no dense image in between.
class MaskBuilder {
public:
  enum class Order : std::uint8_t { row_major, column_major };

  /// A line is a row, or under column_major a column; lines are numbered in that order.
  explicit MaskBuilder(const Dims& shape, Order order = Order::row_major);

  /// Adds a whole line, one byte a pixel.
  void add_line(Index line, std::span<const std::uint8_t> pixels);
  /// Adds `length` pixels from position `start` of the flattened image; they may span lines.
  void add_run(Index start, Index length, Label value);
  [[nodiscard]] PackedMask finish() &&;

private:
  std::shared_ptr<detail::Pieces> pieces_;
};

} // namespace maskgauge
