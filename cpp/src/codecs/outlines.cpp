#include <maskgauge/outlines.hpp>

#include "masks/read.hpp"

namespace maskgauge {
using namespace detail;

namespace {

constexpr Index longest_number = 10;

char* put(char* out, std::uint64_t number) {
  for (; number > 0x7f; number >>= 7) {
    *out++ = static_cast<char>(number | 0x80);
  }
  *out++ = static_cast<char>(number);
  return out;
}

char* put_signed(char* out, std::int64_t number) {
  const std::uint64_t doubled = static_cast<std::uint64_t>(number) << 1;
  return put(out, number < 0 ? ~doubled : doubled);
}

class OutlineWriter {
public:
  /// Appends an object to the chosen string of each slice in its box.
  void add(const Bitmap& object, Label label, std::string SliceOutlines::* side,
           std::vector<SliceOutlines>& slices) {
    const Box& box = object.box();
    if (box.empty()) {
      return;
    }
    edges_.resize(static_cast<std::size_t>(box.length(2)) + 2);
    above_.resize(edges_.size());
    for (Index z = box.begin[0]; z < box.end[0]; ++z) {
      add_slice(object.bits(), z, label, slices[z].*side);
    }
  }

private:
  Index find_edges(const Bits& bits, Index z, Index y) {
    Index* edge = edges_.data();
    Word open = 0;
    for (Index column = bits.box.first_column(); column < bits.box.end_column(); ++column) {
      const Word word = *bits.at(z, y, column);
      for (Word changes = word ^ (word << 1 | open); changes != 0; changes &= changes - 1) {
        *edge++ = column * word_bits + std::countr_zero(changes);
      }
      open = word >> (word_bits - 1);
    }
    if (open != 0) {
      *edge++ = bits.box.end[2];
    }
    return edge - edges_.data();
  }

  void add_slice(const Bits& bits, Index z, Label label, std::string& text) {
    Index first = -1;
    Index end = 0;
    Index used = 0;
    Index kept = 0; // Empty rows at the bottom are dropped.
    Index count_above = 0;
    for (Index y = bits.box.begin[1]; y < bits.box.end[1]; ++y) {
      const Index count = find_edges(bits, z, y);
      if (first < 0 && count == 0) {
        continue;
      }
      first = first < 0 ? y : first;
      if (const Index room = used + (count + 1) * longest_number; std::ssize(rows_) < room) {
        rows_.resize(static_cast<std::size_t>(2 * room));
      }
      char* out = put(rows_.data() + used, count / 2);
      for (Index at = 0; at < count; ++at) {
        out = count == count_above ? put_signed(out, edges_[at] - above_[at])
                                   : put(out, edges_[at] - (at > 0 ? edges_[at - 1] : 0));
      }
      used = out - rows_.data();
      if (count > 0) {
        kept = used;
        end = y + 1;
      }
      count_above = count;
      edges_.swap(above_);
    }
    if (first >= 0) {
      std::array<char, 3 * longest_number> head{};
      text.append(head.data(), put(put(put_signed(head.data(), label), first), end - first));
      text.append(rows_.data(), static_cast<std::size_t>(kept));
    }
  }

  std::vector<Index> edges_;
  std::vector<Index> above_;
  std::vector<char> rows_;
};

/// Adds each slice's number of set pixels to a count of that slice.
void count_by_slice(const Bitmap& pixels, Index SliceOutlines::* count,
                    std::vector<SliceOutlines>& slices, Bitmap& scratch) {
  if (slices.size() == 1) {
    slices[0].*count += pixels.count();
    return;
  }
  Box slice = pixels.box();
  for (Index z = slice.begin[0]; z < pixels.box().end[0] && !slice.empty(); ++z) {
    slice.begin[0] = z;
    slice.end[0] = z + 1;
    scratch.assign(pixels, slice);
    slices[z].*count += scratch.count();
  }
}

} // namespace

std::vector<SliceOutlines> outlines(const PackedMask& reference, const PackedMask& prediction,
                                    std::span<const Label> labels, std::optional<Label> void_label,
                                    const std::optional<PackedMask>& valid) {
  check_same_shape(prediction.shape(), "prediction", reference.shape(), "reference");
  const Grid grid(reference.shape(), {});
  std::vector<SliceOutlines> slices(static_cast<std::size_t>(grid.size[0]));
  Reader reader;
  OutlineWriter writer;
  Bitmap truth;
  Bitmap guess;
  Bitmap ignored;
  Bitmap both;
  Bitmap scratch;
  if (void_label) {
    reader.paint(reference.pieces(), *void_label, grid, truth);
  }
  if (valid) {
    check_same_shape(valid->shape(), "valid", reference.shape(), "reference");
    reader.paint_equal(valid->pieces(), std::array{Label{0}}, grid, guess);
  }
  ignored.assign(truth, BitOp::unite, guess);
  writer.add(ignored, 1, &SliceOutlines::ignored, slices);

  for (const Label label : labels) {
    reader.paint_equal(reference.pieces(), {&label, 1}, grid, truth);
    reader.paint_equal(prediction.pieces(), {&label, 1}, grid, guess);
    writer.add(truth, label, &SliceOutlines::reference, slices);
    writer.add(guess, label, &SliceOutlines::prediction, slices);
    truth.apply(BitOp::subtract, ignored);
    guess.apply(BitOp::subtract, ignored);
    both.assign(truth, BitOp::intersect, guess);
    count_by_slice(both, &SliceOutlines::found, slices, scratch);
    count_by_slice(truth, &SliceOutlines::missed, slices, scratch);
    count_by_slice(guess, &SliceOutlines::added, slices, scratch);
  }
  for (SliceOutlines& slice : slices) {
    slice.missed -= slice.found;
    slice.added -= slice.found;
  }
  return slices;
}

} // namespace maskgauge
