// The distance transform of one strip of a vector's width: along x straight from the targets' bits,
// then an envelope along y, and in a volume another along z. No full-size image lies in between.
#include "distance/kernels/nearest.hpp"

#include "distance/kernels/envelope.hpp"
#include "distance/kernels/search_memory.hpp"
#include "distance/kernels/sinks.hpp"

namespace maskgauge::detail {
namespace {

/// Hands the rows of a tile to take(row, squared distances, wanted lanes, sum), and gives that sum.
template <class RowAt, class Take>
XSIMD_INLINE Doubles pass_on(const Extent& extent, Index tile, Wanted wanted, RowAt row_at,
                             Take take) {
  const Index start = tile * tile_size;
  Doubles sum(0);
  for (Index row = 0, count = std::min(tile_size, extent.outputs - start); row < count; ++row) {
    take(row, row_at(row), wanted.in_output(start + row), sum);
  }
  return sum;
}

/// The search of one column of the queries. The sink gets each tile that may hold a query.
template <class Sink> class ColumnSearch {
public:
  ColumnSearch(const Search& search, const Scratch& scratch, Index column, const Sink& sink)
      : search_(search), scratch_(scratch), index_(index_of(search)), column_(column), sink_(sink) {
  }

  /// Returns what the sink has summed.
  double run() {
    Word any = list_wanted(search_, scratch_, column_);
    if (search_.queries.words == nullptr) {
      pass_on_targets();
    }
    if (short_reach(search_) > 0) {
      any = search_in_shorts(any);
    }
    for (int shift = 0; shift < word_bits; shift += lanes) {
      if ((any >> shift & all_lanes) != 0) {
        search_.volume ? search_volume(shift) : search_image(shift);
      }
    }
    return xsimd::reduce_add(total_);
  }

private:
  /// In a volume, a tile runs along z at the y of `line`.
  template <class RowAt>
  XSIMD_INLINE void finish(bool volume, Index line, Index tile, int shift, RowAt row_at) {
    const Extent& extent = volume ? scratch_.z : scratch_.y;
    const Index start = extent.origin + tile * tile_size;
    const Point first{volume ? start : 0, volume ? scratch_.y.origin + line : start,
                      column_ * word_bits + shift};
    total_ +=
        pass_on(extent, tile, wanted(volume, line, shift), row_at, sink_(first, volume ? 0 : 1));
  }

  [[nodiscard]] Wanted wanted(bool along_z, Index line, int shift, Index width = lanes) const {
    const Index tiles = along_z ? scratch_.z.tiles : scratch_.y.tiles;
    const Word* outputs =
        along_z ? scratch_.wanted_z + line * tiles * (tile_size + 1) : scratch_.wanted_y;
    return {outputs, outputs + tiles * tile_size, shift, bit_range(0, width)};
  }

  /// Where every pixel is asked for, a tile without a wanted one holds only targets.
  void pass_on_targets() {
    const bool volume = search_.volume;
    const Word within = search_.queries.box.column_bits(column_);
    for (Index line = 0; line < (volume ? scratch_.y.outputs : 1); ++line) {
      for (Index tile = 0; tile < (volume ? scratch_.z : scratch_.y).tiles; ++tile) {
        for (int shift = 0; shift < word_bits; shift += lanes) {
          if (wanted(volume, line, shift).in_tile(tile) == 0 &&
              (within >> shift & all_lanes) != 0) {
            finish(volume, line, tile, shift, [](Index /*row*/) { return Floats(0); });
          }
        }
      }
    }
  }

  /// Passes a tile on, unless a distance in it is too far for shorts. It is then no longer wanted.
  bool finish_shorts(const Wanted& strip, Index tile, const Shorts* rows) {
    Shorts largest = rows[0];
    for (Index row = 1; row < tile_size; ++row) {
      largest = xsimd::max(largest, rows[row]);
    }
    const Shorts exact(InShorts::farthest * InShorts::farthest - 1);
    const Word in_tile = strip.in_tile(tile);
    if (InShorts::any(InShorts::above(largest, exact, in_tile))) {
      return false;
    }
    const auto as_floats = [](const auto& whole) {
      return xsimd::to_float(xsimd::bitwise_cast<std::int32_t>(whole));
    };
    if ((in_tile & all_lanes) != 0) {
      finish(false, 0, tile, strip.shift,
             [=](Index row) { return as_floats(xsimd::widen(rows[row])[0]); });
    }
    if (in_tile >> lanes != 0) {
      finish(false, 0, tile, strip.shift + lanes,
             [=](Index row) { return as_floats(xsimd::widen(rows[row])[1]); });
    }
    scratch_.wanted_y[scratch_.y.tiles * tile_size + tile] &= ~(strip.lanes << strip.shift);
    return true;
  }

  /// Returns the union of the queries that are left.
  Word search_in_shorts(Word any) {
    const Extent& extent = scratch_.y;
    const Box near = search_.targets.box.grown(InShorts::farthest) & search_.queries.box;
    const Range tiles{std::max<Index>(near.begin[1] - extent.origin, 0) / tile_size,
                      (near.end[1] - extent.origin + tile_size - 1) / tile_size};
    const Word strips = near.empty() ? 0 : any & near.column_bits(column_);
    // Once most tiles prove too far, the column's other strips go straight to floats.
    Index gain = 0;
    for (int shift = 0; shift < word_bits && gain >= 0; shift += InShorts::width) {
      const Wanted strip = wanted(false, 0, shift, InShorts::width);
      if ((strips >> shift & strip.lanes) != 0) {
        Envelope(InShorts{}, extent, short_squares(search_),
                 row_costs<InShorts>(0, shift, scratch_.short_costs))
            .run(strip, tiles, scratch_.anchors, [&](Index tile, const Shorts* rows) {
              gain += finish_shorts(strip, tile, rows) ? 1 : -1;
            });
      }
    }
    Word left = 0;
    for (Index tile = 0; tile < extent.tiles; ++tile) {
      left |= scratch_.wanted_y[extent.tiles * tile_size + tile];
    }
    return left;
  }

  template <class In>
  RowCosts<In> row_costs(Index slice, int shift, typename In::Vector* memory) const {
    return {index_,
            slice,
            column_ * word_bits + shift,
            search_.step_x,
            scratch_.y.groups.first,
            memory,
            scratch_.has_costs};
  }

  template <class Emit> void pass_along_y(Index slice, int shift, Emit emit) {
    Envelope(InFloats{}, scratch_.y, search_.squares_y,
             row_costs<InFloats>(slice, shift, scratch_.costs))
        .run(wanted(false, 0, shift), {0, scratch_.y.tiles}, scratch_.anchors, emit);
  }

  void search_image(int shift) {
    pass_along_y(0, shift, [&](Index tile, const Floats* rows) {
      finish(false, 0, tile, shift, [rows](Index row) { return rows[row]; });
    });
  }

  void search_volume(int shift) {
    const Extent& along_z = scratch_.z;
    const Index lines = scratch_.y.outputs;
    const Index stride = scratch_.plane_stride;
    for (Index line = 0; !padded_ && scratch_.slices > 0 && line < lines; ++line) {
      // The slices that only fill up the first and the last group.
      Floats* plane = scratch_.plane + line * stride;
      for (Index slice = 0; slice < group_size; ++slice) {
        plane[slice] = plane[along_z.candidates() - 1 - slice] = Floats(infinity);
      }
    }
    padded_ = true;
    const Index first_slice =
        search_.targets.box.begin[0] - along_z.origin - along_z.first_candidate();
    for (Index slice = 0; slice < scratch_.slices; ++slice) {
      pass_along_y(slice, shift,
                   [out = scratch_.plane + first_slice + slice, stride, lines](Index tile,
                                                                               const Floats* rows) {
                     const Index start = tile * tile_size;
                     for (Index row = 0; row < std::min(tile_size, lines - start); ++row) {
                       out[(start + row) * stride] = rows[row];
                     }
                   });
    }
    for (Index line = 0; line < lines; ++line) {
      const auto costs = [first = scratch_.plane + line * stride,
                          first_group = along_z.groups.first](Index group) {
        return first + (group - first_group) * group_size;
      };
      Envelope(InFloats{}, along_z, search_.squares_z, costs)
          .run(wanted(true, line, shift), {0, along_z.tiles}, scratch_.anchors,
               [&](Index tile, const Floats* rows) {
                 finish(true, line, tile, shift, [rows](Index row) { return rows[row]; });
               });
    }
  }

  const Search& search_;
  const Scratch& scratch_;
  RowIndex index_;
  Index column_;
  const Sink& sink_;
  bool padded_ = false;
  Doubles total_{0.0};
};

void write(const Search& search, std::byte* memory, Index column, const FloatWindow& window,
           const DistanceForm& form) {
  ColumnSearch(search, Scratch(search, memory), column,
               WindowSink{window, form, search.queries.words == nullptr})
      .run();
}

void mark_nearer(const Search& search, std::byte* memory, Index column, const FloatWindow& rival,
                 const BitsOf<Word>& out) {
  ColumnSearch(search, Scratch(search, memory), column, NearerSink{rival, out}).run();
}

void gather(const Search& search, std::byte* memory, Index column, float* out) {
  const Scratch scratch(search, memory);
  const ColumnSink<false> found(search.queries.box, scratch.found);
  ColumnSearch(search, scratch, column, found).run();
  found.collect(search.queries, column, out);
}

double sum(const Search& search, std::byte* memory, Index column, const Bits& kept, float* out) {
  // Doubles add these floats exactly up to about 1e9, so the order of the terms does not show.
  const Scratch scratch(search, memory);
  const ColumnSink<true> found(search.queries.box, scratch.found);
  const double total = ColumnSearch(search, scratch, column, found).run();
  found.collect(kept, column, out);
  return total;
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(NearestKernels, index_bytes, build_index, scratch_bytes, write,
                         mark_nearer, gather, sum)

} // namespace maskgauge::detail
