// Masks in a compact form that a viewer can draw: where each object's runs begin and end.
#pragma once

#include <maskgauge/packed_mask.hpp>

#include <optional>

namespace maskgauge {

/// One slice of a pair of masks. An image is one slice.
///
/// Each string is a list of objects, in numbers of 7 bits a byte, the lowest first, where the top
/// bit says that more follow. Signed numbers are doubled, and negative ones then inverted. An
/// object is its label (signed), its first row and its number of rows. A row is its number of runs,
/// then where each run begins and ends. These edges are given as the change (signed) from those of
/// the row above, if that has as many, and else as the distance from the edge to the left.
struct SliceOutlines {
  std::string reference;
  std::string prediction;
  std::string ignored; ///< one object, if any pixel is not scored
  /// Scored pixels, summed over the labels.
  Index found = 0;
  Index added = 0;
  Index missed = 0;
};

/// The objects with these `labels`, in each slice along a volume's first axis. Pixels are ignored
/// where the reference holds `void_label`, and where `valid` is zero.
std::vector<SliceOutlines> outlines(const PackedMask& reference, const PackedMask& prediction,
                                    std::span<const Label> labels,
                                    std::optional<Label> void_label = {},
                                    const std::optional<PackedMask>& valid = {});

} // namespace maskgauge
