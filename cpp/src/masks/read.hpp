// Reading a caller's mask, once, into a bitmap.
#pragma once

#include "base/grid.hpp"
#include "masks/bitmap.hpp"
#include "masks/pieces.hpp"

#include <maskgauge/mask.hpp>

#include <span>
#include <string_view>

namespace maskgauge::detail {

/// Gives bitmaps in the axes of a Grid and in their smallest box, whatever the layout of the input.
/// `name` is the argument's name, for messages. Views must have passed check_view.
class Reader {
public:
  /// Reads the non-zero pixels, and throws unless they all hold one value. Pixels in `skip` are not
  /// looked at, and stay unset.
  void read_binary(const Mask& mask, std::string_view name, const Grid& grid, Bitmap& out,
                   const Bitmap* skip = nullptr);
  /// Reads the pixels that hold any of `values`.
  void read_equal(const Mask& mask, std::span<const Label> values, const Grid& grid, Bitmap& out);
  /// Reads every value, and throws unless all are whole numbers. Pixels in `skip` are left out.
  void read_labels(const AnyView& mask, std::string_view name, const Grid& grid, Pieces& out,
                   const Bitmap* skip = nullptr);
  /// The pixels of one non-zero value.
  void paint(const Pieces& pieces, Label value, const Grid& grid, Bitmap& out);
  /// The pixels of any of `values`, among which zero may be.
  void paint_equal(const Pieces& pieces, std::span<const Label> values, const Grid& grid,
                   Bitmap& out);

private:
  void read_binary_view(const AnyView& view, std::string_view name, const Grid& grid, Bitmap& out,
                        const Bitmap* skip);
  /// `bitmap` in the axes of a source that is stored in `order`.
  Bits stored_as(const Bitmap* bitmap, const Grid& grid, const Axes& order);
  /// Brings a bitmap from those axes to the grid's, and to its smallest box.
  void finish(Bitmap& stored, const Axes& order, const Grid& grid);

  Buffer<std::byte> line_;
  Buffer<Piece> found_;
  Bitmap turned_;
  Bitmap part_;
};

} // namespace maskgauge::detail
