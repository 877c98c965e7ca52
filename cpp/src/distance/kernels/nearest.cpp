// The distance transform of one strip of a vector's width: along x straight from the targets' bits,
// then an envelope along y, and in a volume another along z. No full-size image lies in between.
#include "distance/kernels/nearest.hpp"

#include "distance/kernels/envelope.hpp"
#include "distance/kernels/row_costs.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace {

/// A thread's scratch memory, carved up for one search.
struct Scratch {
  Scratch(const Search& search, std::byte* memory)
      : z(search.queries.box, search.targets.box, 0), y(search.queries.box, search.targets.box, 1),
        slices(search.targets.box.length(0)), plane_stride(z.candidates() + 1) {
    const auto carve = [&]<class T>(T*& array, Index count) {
      array = memory != nullptr ? reinterpret_cast<T*>(memory + bytes) : nullptr;
      bytes += (count * Index{sizeof(T)} + 63) & ~Index{63};
    };
    const Index lines = search.volume ? y.outputs : 0;
    carve(costs, y.candidates());
    carve(short_costs, y.candidates());
    carve(has_costs, y.groups.last - y.groups.first);
    carve(anchors, std::max(y.tiles, z.tiles) + 1);
    carve(wanted_y, y.tiles * (tile_size + 1));
    carve(wanted_z, lines * z.tiles * (tile_size + 1));
    carve(plane, lines * plane_stride);
    carve(found, search.gathers ? (z.outputs * y.outputs + 2) * word_bits : 0);
  }

  Extent z;
  Extent y;
  Index slices;
  Index plane_stride; ///< odd, which spreads a slice's results over the cache's sets
  Index bytes = 0;
  Floats* costs = nullptr;
  Shorts* short_costs = nullptr;
  bool* has_costs = nullptr;
  Anchor* anchors = nullptr;
  Word* wanted_y = nullptr;
  Word* wanted_z = nullptr;
  Floats* plane = nullptr; ///< the results of the pass along y, by y and then z
  float* found = nullptr;  ///< a column's results, with a spare row before and after
};

RowIndex index_of(const Search& search) {
  return {search.targets, Extent(search.queries.box, search.targets.box, 1), search.index};
}

/// How many rows apart an output and a candidate can lie, or 0 if shorts do not suit the search.
Index short_reach(const Search& search) {
  constexpr Index most_rows = 1 << 16;
  const Index rows = (search.queries.box | search.targets.box).length(1) + squares_margin;
  const bool square_pixels = search.step_x == 1 && search.squares_y[1] == 1;
  return !search.volume && square_pixels && rows < most_rows ? rows : 0;
}

/// The middle of a table that follows the row index.
InShorts::Square* short_squares(const Search& search) {
  const RowIndex index = index_of(search);
  return reinterpret_cast<InShorts::Square*>(index.rows + index.columns * index.per_column) +
         short_reach(search);
}

Index index_bytes(const Search& search) {
  const RowIndex index = index_of(search);
  return index.columns * index.per_column * Index{sizeof(Row)} +
         (2 * short_reach(search) + 1) * Index{sizeof(InShorts::Square)};
}

void build_index(const Search& search) {
  index_of(search).build();
  const auto reach = static_cast<int>(short_reach(search));
  InShorts::Square* squares = short_squares(search) - reach;
  for (int index = 0; index <= 2 * reach; ++index) {
    const auto offset = static_cast<InShorts::Square>(index - reach);
    squares[index] = std::min<InShorts::Square>(offset * offset, InShorts::most) * 0x10001;
  }
}

Index scratch_bytes(const Search& search) { return Scratch(search, nullptr).bytes; }

/// Completes a line of wanted words with its tiles' unions, which follow it. Returns their union.
Word unite_tiles(Word* outputs, const Extent& extent) {
  Word* tiles = outputs + extent.tiles * tile_size;
  for (Word* padding = outputs + extent.outputs; padding < tiles; ++padding) {
    *padding = 0;
  }
  Word any = 0;
  for (Index tile = 0; tile < extent.tiles; ++tile) {
    Word in_tile = 0;
    for (Index row = 0; row < tile_size; ++row) {
      in_tile |= outputs[tile * tile_size + row];
    }
    any |= tiles[tile] = in_tile;
  }
  return any;
}

/// Lays out a column's queries for the passes, and returns their union. Where every pixel is asked
/// for, the targets themselves need no search.
Word list_wanted(const Search& search, const Scratch& scratch, Index column) {
  const Box box = search.queries.box;
  const Bits targets = search.targets;
  const Word within = box.column_bits(column);
  const Index line_words = scratch.z.tiles * (tile_size + 1);
  std::memset(scratch.wanted_y, 0, static_cast<std::size_t>(box.length(1)) * sizeof(Word));
  for (Index z = box.begin[0]; z < box.end[0]; ++z) {
    const Word* given =
        search.queries.words != nullptr ? search.queries.at(z, box.begin[1], column) : nullptr;
    for (Index y = 0; y < box.length(1); ++y) {
      const Word word =
          given != nullptr ? given[y] : within & ~targets.word(z, box.begin[1] + y, column);
      scratch.wanted_y[y] |= word;
      if (search.volume) {
        scratch.wanted_z[y * line_words + z - box.begin[0]] = word;
      }
    }
  }
  for (Index y = 0; search.volume && y < box.length(1); ++y) {
    unite_tiles(scratch.wanted_z + y * line_words, scratch.z);
  }
  return unite_tiles(scratch.wanted_y, scratch.y);
}

Wanted wanted_in(const Word* line, const Extent& extent, int shift, Index width = lanes) {
  return {line, line + extent.tiles * tile_size, shift, bit_range(0, width)};
}

/// Calls visit(output, its row in the tile) for each of a tile's outputs.
template <class Visit>
XSIMD_INLINE void for_each_output(const Extent& extent, Index tile, Visit visit) {
  const Index start = tile * tile_size;
  if (start + tile_size <= extent.outputs) {
    for (Index row = 0; row < tile_size; ++row) {
      visit(start + row, row);
    }
    return;
  }
  for (Index row = 0; row < extent.outputs - start; ++row) {
    visit(start + row, row);
  }
}

/// Calls skip(z, y, x) for the vectors of a column's tiles that hold no query.
template <class Skip>
void skip_unwanted(const Search& search, const Scratch& scratch, Index column, Skip skip) {
  const Extent& extent = search.volume ? scratch.z : scratch.y;
  const Word within = search.queries.box.column_bits(column);
  for (Index line = 0; line < (search.volume ? scratch.y.outputs : 1); ++line) {
    const Word* words =
        search.volume ? scratch.wanted_z + line * extent.tiles * (tile_size + 1) : scratch.wanted_y;
    for (Index tile = 0; tile < extent.tiles; ++tile) {
      for (int shift = 0; shift < word_bits; shift += lanes) {
        if (wanted_in(words, extent, shift).in_tile(tile) == 0 &&
            (within >> shift & all_lanes) != 0) {
          for_each_output(extent, tile, [&](Index output, Index /*row*/) {
            skip(search.volume ? extent.origin + output : 0,
                 scratch.y.origin + (search.volume ? line : output), column * word_bits + shift);
          });
        }
      }
    }
  }
}

/// Searches an image's column in shorts. The tiles that this settles are no longer wanted. Returns
/// the union of the others.
template <class Emit>
Word search_near(const Search& search, const Scratch& scratch, Index column, Word any, Emit emit) {
  constexpr Index width = InShorts::width;
  const Extent& extent = scratch.y;
  Word* tiles = scratch.wanted_y + extent.tiles * tile_size;
  const Box near = search.targets.box.grown(InShorts::farthest) & search.queries.box;
  const Range near_tiles{std::max<Index>(near.begin[1] - extent.origin, 0) / tile_size,
                         (near.end[1] - extent.origin + tile_size - 1) / tile_size};
  const Word strips = near.empty() ? 0 : any & near.column_bits(column);
  const RowIndex index = index_of(search);
  // Once most tiles prove too far, the column's other strips go straight to floats.
  Index gain = 0;
  for (int shift = 0; shift < word_bits && gain >= 0; shift += width) {
    const Wanted wanted = wanted_in(scratch.wanted_y, extent, shift, width);
    if ((strips >> shift & wanted.lanes) == 0) {
      continue;
    }
    const Index x = column * word_bits + shift;
    const auto finish = [&](Index tile, const Shorts* rows) {
      Shorts largest = rows[0];
      for (Index row = 1; row < tile_size; ++row) {
        largest = xsimd::max(largest, rows[row]);
      }
      const Shorts exact(InShorts::farthest * InShorts::farthest - 1);
      const Word in_tile = wanted.in_tile(tile);
      if (InShorts::any(InShorts::above(largest, exact, in_tile))) {
        --gain;
        return;
      }
      ++gain;
      tiles[tile] &= ~(wanted.lanes << shift);
      const auto emit_half = [&]<int half>(std::integral_constant<int, half>) {
        if ((in_tile >> (half * lanes) & all_lanes) == 0) {
          return;
        }
        for_each_output(extent, tile, [&, wanted, x, top = extent.origin](Index y, Index row) {
          const Ints squared = xsimd::bitwise_cast<std::int32_t>(xsimd::widen(rows[row])[half]);
          emit(0, top + y, x + half * lanes, xsimd::to_float(squared),
               wanted.in_output(y) >> (half * lanes) & all_lanes);
        });
      };
      emit_half(std::integral_constant<int, 0>{});
      emit_half(std::integral_constant<int, 1>{});
    };
    Envelope(InShorts{}, extent, short_squares(search),
             RowCosts<InShorts>(index, 0, x, 1, extent.groups.first, scratch.short_costs,
                                scratch.has_costs))
        .run(wanted, near_tiles, scratch.anchors, finish);
  }
  Word left = 0;
  for (Index tile = 0; tile < extent.tiles; ++tile) {
    left |= tiles[tile];
  }
  return left;
}

/// Calls emit(z, y, x, squared distances, wanted lanes) for each vector that may hold a query.
/// Where every pixel is asked for, it calls skip(z, y, x) for the rest.
template <class Emit, class Skip>
void search_column(const Search& search, std::byte* memory, Index column, Emit emit, Skip skip) {
  const Scratch scratch(search, memory);
  const Extent& along_y = scratch.y;
  const Extent& along_z = scratch.z;
  Word any = list_wanted(search, scratch, column);
  if (search.queries.words == nullptr) {
    skip_unwanted(search, scratch, column, skip);
  }
  if (short_reach(search) > 0) {
    any = search_near(search, scratch, column, any, emit);
  }
  const RowIndex index = index_of(search);
  const Index stride = scratch.plane_stride;
  const Index first_slice =
      search.targets.box.begin[0] - along_z.origin - along_z.first_candidate();
  for (Index line = 0; search.volume && scratch.slices > 0 && line < along_y.outputs; ++line) {
    // The slices that only fill up the first and the last group.
    Floats* plane = scratch.plane + line * stride;
    for (Index slice = 0; slice < group_size; ++slice) {
      plane[slice] = plane[along_z.candidates() - 1 - slice] = Floats(infinity);
    }
  }

  for (int shift = 0; shift < word_bits; shift += lanes) {
    if ((any >> shift & all_lanes) == 0) {
      continue;
    }
    const Index x = column * word_bits + shift;
    const auto pass = [&](const Extent& extent, const float* squares, const Word* line, auto costs,
                          auto found) {
      const Wanted wanted = wanted_in(line, extent, shift);
      Envelope(InFloats{}, extent, squares, costs)
          .run(wanted, {0, extent.tiles}, scratch.anchors, [&](Index tile, const Floats* rows) {
            for_each_output(extent, tile, [&](Index output, Index row) {
              found(output, rows[row], wanted.in_output(output));
            });
          });
    };
    const auto pass_y = [&](Index slice, auto found) {
      pass(along_y, search.squares_y, scratch.wanted_y,
           RowCosts<InFloats>(index, slice, x, search.step_x, along_y.groups.first, scratch.costs,
                              scratch.has_costs),
           found);
    };

    if (!search.volume) {
      pass_y(0, [&, top = along_y.origin](Index y, const Floats& squared, Word bits) {
        emit(0, top + y, x, squared, bits);
      });
      continue;
    }

    for (Index slice = 0; slice < scratch.slices; ++slice) {
      Floats* out = scratch.plane + first_slice + slice;
      pass_y(slice, [out, stride](Index y, const Floats& squared, Word /*bits*/) {
        out[y * stride] = squared;
      });
    }
    for (Index line = 0; line < along_y.outputs; ++line) {
      const Index y = along_y.origin + line;
      const auto costs = [first = scratch.plane + line * stride,
                          first_group = along_z.groups.first](Index group) {
        return first + (group - first_group) * group_size;
      };
      pass(along_z, search.squares_z, scratch.wanted_z + line * along_z.tiles * (tile_size + 1),
           costs, [&, front = along_z.origin](Index z, const Floats& squared, Word bits) {
             emit(front + z, y, x, squared, bits);
           });
    }
  }
}

constexpr auto skip_nothing = [](Index /*z*/, Index /*y*/, Index /*x*/) {};

template <class Visit> void for_each_lane(const Floats& values, Word bits, Visit visit) {
  alignas(64) float stored[lanes];
  values.store_aligned(stored);
  for (; bits != 0; bits &= bits - 1) {
    visit(std::countr_zero(bits), stored[std::countr_zero(bits)]);
  }
}

void write(const Search& search, std::byte* scratch, Index column, const FloatWindow& window,
           const DistanceForm& form) {
  const bool everywhere = search.queries.words == nullptr;
  const auto store = [out = window](Index z, Index y, Index x, const Floats& values, Word bits) {
    if (out.stride[2] != 1 || x < out.box.begin[2] || x + lanes > out.box.end[2]) {
      const Word within = bit_range(out.box.begin[2] - x, out.box.end[2] - x);
      for_each_lane(values, bits & within,
                    [&](Index lane, float value) { *out.at(z, y, x + lane) = value; });
      return;
    }
    float* at = out.at(z, y, x);
    prefetch(at, 128);
    (bits == all_lanes ? values : xsimd::select(lanes_of(bits), values, Floats::load_unaligned(at)))
        .store_unaligned(at);
  };
  search_column(
      search, scratch, column,
      [store, form, everywhere](Index z, Index y, Index x, const Floats& squared, Word bits) {
        if (everywhere || bits != 0) {
          store(z, y, x,
                form.squared ? squared * form.scale * form.scale
                             : xsimd::sqrt(squared) * form.scale + form.offset,
                everywhere ? all_lanes : bits);
        }
      },
      [store, form, everywhere](Index z, Index y, Index x) {
        if (everywhere) {
          store(z, y, x, Floats(form.offset), all_lanes);
        }
      });
}

void mark_nearer(const Search& search, std::byte* scratch, Index column, const FloatWindow& rival,
                 const BitsOf<Word>& out) {
  search_column(
      search, scratch, column,
      [=](Index z, Index y, Index x, const Floats& squared, Word bits) {
        bits &= (squared < Floats::load_unaligned(rival.at(z, y, x))).mask();
        *out.at(z, y, column) |= bits << (x & 63);
      },
      skip_nothing);
}

/// A column's squared distances, row by row, from which those of chosen pixels are then collected.
/// Results arrive in an order that depends on the vectors' width, and leave in one that does not.
class Found {
public:
  Found(const Search& search, std::byte* scratch)
      : origin_(search.queries.box.begin), height_(search.queries.box.length(1)),
        rows_(Scratch(search, scratch).found + word_bits) {}

  void store(Index z, Index y, Index x, const Floats& squared) const {
    squared.store_aligned(row(z, y) + (x & 63));
  }

  void collect(const Bits& chosen, Index column, float* out) const {
    // Runs are copied in whole vectors, so they are packed here first, ahead of the unread rows.
    float* const first = rows_ - word_bits;
    float* end = first;
    for (Index z = chosen.box.begin[0]; chosen.has_line(z, column); ++z) {
      const Word* words = chosen.at(z, chosen.box.begin[1], column);
      const float* values = row(z, chosen.box.begin[1]);
      for (Index y = 0; y < chosen.box.length(1); ++y, values += word_bits) {
        for (Word rest = words[y]; rest != 0; rest &= rest + (rest & (0 - rest))) {
          const int start = std::countr_zero(rest);
          const int length = std::countr_one(rest >> start);
          for (Index done = 0; done < length; done += lanes) {
            Floats::load_unaligned(values + start + done).store_unaligned(end + done);
          }
          end += length;
        }
      }
    }
    std::memcpy(out, first, static_cast<std::size_t>(end - first) * sizeof(float));
  }

private:
  [[nodiscard]] float* row(Index z, Index y) const {
    return rows_ + ((z - origin_[0]) * height_ + y - origin_[1]) * word_bits;
  }

  Point origin_;
  Index height_;
  float* rows_;
};

void gather(const Search& search, std::byte* scratch, Index column, float* out) {
  const Found found(search, scratch);
  search_column(
      search, scratch, column,
      [found](Index z, Index y, Index x, const Floats& squared, Word /*bits*/) {
        found.store(z, y, x, squared);
      },
      skip_nothing);
  found.collect(search.queries, column, out);
}

double sum(const Search& search, std::byte* scratch, Index column, const Bits& kept, float* out) {
  // Doubles add these floats exactly up to about 1e9, so the order of the terms does not show.
  Doubles total(0);
  const Found found(search, scratch);
  search_column(
      search, scratch, column,
      [&total, found](Index z, Index y, Index x, const Floats& squared, Word bits) {
        found.store(z, y, x, squared);
        total += widened_sum(xsimd::sqrt(squared), bits);
      },
      skip_nothing);
  found.collect(kept, column, out);
  return xsimd::reduce_add(total);
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(NearestKernels, index_bytes, build_index, scratch_bytes, write,
                         mark_nearer, gather, sum)

} // namespace maskgauge::detail
