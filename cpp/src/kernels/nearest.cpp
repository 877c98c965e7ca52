// The distance transform of one strip of a vector's width: along x straight from the targets' bits,
// then an envelope along y, and in a volume another along z. No full-size image lies in between.
#include "kernels/nearest.hpp"

#include "kernels/envelope.hpp"

#include <bit>
#include <cstring>

namespace maskgauge::detail {
namespace {

/// A row of targets, seen from the current column.
struct Row {
  Word word;
  /// The nearest targets outside the column, counted from its first pixel; infinite if none.
  float left;
  float right;
  std::int32_t left_x;
  std::int32_t right_x;
};
constexpr std::int32_t no_left = -1;
constexpr std::int32_t no_right = std::numeric_limits<std::int32_t>::max();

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
    carve(column_seen, 1);
    carve(rows, slices * y.candidates());
    carve(costs, y.candidates());
    carve(has_costs, y.groups.last - y.groups.first);
    carve(anchors, std::max(y.tiles, z.tiles) + 1);
    carve(wanted_y, y.tiles * (tile_size + 1));
    carve(wanted_z, lines * z.tiles * (tile_size + 1));
    carve(plane, lines * plane_stride);
  }

  Extent z;
  Extent y;
  Index slices;
  Index plane_stride; ///< odd, which spreads a slice's results over the cache's sets
  Index bytes = 0;
  Index* column_seen = nullptr;
  Row* rows = nullptr;
  Floats* costs = nullptr;
  bool* has_costs = nullptr;
  Anchor* anchors = nullptr;
  Word* wanted_y = nullptr;
  Word* wanted_z = nullptr;
  Floats* plane = nullptr; ///< the results of the pass along y, by y and then z
};

Index scratch_bytes(const Search& search) { return Scratch(search, nullptr).bytes; }

void begin(const Search& search, std::byte* memory) {
  const Scratch scratch(search, memory);
  *scratch.column_seen = search.targets.box.first_column();
  for (Index row = 0; row < scratch.slices * scratch.y.candidates(); ++row) {
    scratch.rows[row] = {0, -infinity, infinity, no_left, no_left};
  }
  for (Index at = 0; search.volume && at < scratch.y.outputs * scratch.plane_stride; ++at) {
    scratch.plane[at] = Floats(infinity);
  }
}

/// Moves every row's view to `column`. Over all columns, each word is looked at twice at most.
void advance_rows(const Bits& targets, const Scratch& scratch, Index column) {
  const Box box = targets.box;
  const Index seen = *scratch.column_seen;
  *scratch.column_seen = std::max(column, seen);
  const Index base = column * word_bits;
  const Index stride = box.length(0) * box.length(1);
  const Index first = box.first_column();
  const Index last = box.end_column();

  for (Index z = box.begin[0]; z < box.end[0]; ++z) {
    Row* rows = scratch.rows + (z - box.begin[0]) * scratch.y.candidates() + box.begin[1] -
                scratch.y.origin - scratch.y.first_candidate();
    const Word* words = targets.at(z, box.begin[1], first);
    for (Index y = 0; y < box.length(1); ++y) {
      const auto word = [&](Index at) { return words[(at - first) * stride + y]; };
      Row& row = rows[y];
      row.word = column >= first && column < last ? word(column) : 0;
      for (Index at = seen; at < std::min(column, last); ++at) {
        const auto x = static_cast<std::int32_t>(at * word_bits + 63 - std::countl_zero(word(at)));
        row.left_x = word(at) != 0 ? x : row.left_x;
      }
      if (row.right_x < base + word_bits) {
        Index at = std::max(column + 1, first);
        while (at < last && word(at) == 0) {
          ++at;
        }
        row.right_x = at < last
                          ? static_cast<std::int32_t>(at * word_bits + std::countr_zero(word(at)))
                          : no_right;
      }
      row.left = row.left_x == no_left ? -infinity : static_cast<float>(row.left_x - base);
      row.right = row.right_x == no_right ? infinity : static_cast<float>(row.right_x - base);
    }
  }
}

/// Squared distances along x in one slice of a strip, computed when a group is first asked for.
class RowCosts {
public:
  RowCosts(const Scratch& scratch, Index slice, int shift, float step)
      : rows_(scratch.rows + slice * scratch.y.candidates()), costs_(scratch.costs),
        has_costs_(scratch.has_costs), first_group_(scratch.y.groups.first), shift_(shift),
        step_(step) {
    std::memset(has_costs_, 0, static_cast<std::size_t>(scratch.y.groups.last - first_group_));
  }

  XSIMD_INLINE const Floats* operator()(Index group) const {
    const Index index = group - first_group_;
    if (!has_costs_[index]) {
      has_costs_[index] = true;
      compute(index * group_size);
    }
    return costs_ + index * group_size;
  }

private:
  /// The position of each lane's highest set bit, which is its exponent as a float.
  static Floats highest_bit(const Ints& bits) {
    return xsimd::to_float((xsimd::bitwise_cast<std::int32_t>(xsimd::to_float(bits)) >> 23) - 127);
  }

  XSIMD_INLINE void compute(Index first) const {
    alignas(64) static constexpr float positions[] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                      8, 9, 10, 11, 12, 13, 14, 15};
    alignas(64) static constexpr std::int32_t own_bits[] = {
        1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const Floats lane = Floats::load_aligned(positions);
    const Floats x = lane + static_cast<float>(shift_);
    const Ints own = Ints::load_aligned(own_bits);
    const Word before = bit_range(0, shift_);
    const Word after = bit_range(shift_ + lanes, word_bits);

    for (Index index = first; index < first + group_size; ++index) {
      const Row& row = rows_[index];
      Floats left = x - row.left;
      Floats right = row.right - x;
      if (row.word != 0) {
        const Word lower = row.word & before;
        const Word higher = row.word & after;
        left = lower != 0 ? x - static_cast<float>(63 - std::countl_zero(lower)) : left;
        right = higher != 0 ? static_cast<float>(std::countr_zero(higher)) - x : right;
        const Ints inside(static_cast<std::int32_t>(row.word >> shift_ & all_lanes));
        const Ints behind = inside & (own + own - 1);
        const Ints ahead = inside & -own;
        left = xsimd::select(xsimd::batch_bool_cast<float>(behind == 0), left,
                             lane - highest_bit(behind));
        right = xsimd::select(xsimd::batch_bool_cast<float>(ahead == 0), right,
                              highest_bit(ahead & -ahead) - lane);
      }
      const Floats distance = xsimd::min(left, right) * step_;
      costs_[index] = distance * distance;
    }
  }

  const Row* rows_;
  Floats* costs_;
  bool* has_costs_;
  Index first_group_;
  int shift_;
  float step_;
};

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

/// Calls emit(z, y, x, squared distances, wanted lanes) for each vector that may hold a query, and
/// skip(z, y, x) for the rest of the queries' box.
template <class Emit, class Skip>
void search_column(const Search& search, std::byte* memory, Index column, Emit emit, Skip skip) {
  const Scratch scratch(search, memory);
  const Extent& along_y = scratch.y;
  const Extent& along_z = scratch.z;
  const Word any = list_wanted(search, scratch, column);
  if (any != 0) {
    advance_rows(search.targets, scratch, column);
  }

  for (int shift = 0; shift < word_bits; shift += lanes) {
    const Word strip =
        search.queries.words != nullptr ? any : search.queries.box.column_bits(column);
    if ((strip >> shift & all_lanes) == 0) {
      continue;
    }
    const Index x = column * word_bits + shift;
    const auto wanted = [shift](const Word* line, const Extent& extent) {
      return Wanted{line, line + extent.tiles * tile_size, shift};
    };
    const auto pass_y = [&](Index slice, auto found, auto skipped) {
      Envelope(along_y, search.squares_y, RowCosts(scratch, slice, shift, search.step_x))
          .run(wanted(scratch.wanted_y, along_y), scratch.anchors, found, skipped);
    };

    if (!search.volume) {
      pass_y(
          0,
          [&, top = along_y.origin](Index y, const Floats& squared, Word bits) {
            emit(0, top + y, x, squared, bits);
          },
          [&, top = along_y.origin](Index y) { skip(0, top + y, x); });
      continue;
    }

    const Index stride = scratch.plane_stride;
    const Index first_slice =
        search.targets.box.begin[0] - along_z.origin - along_z.first_candidate();
    for (Index slice = 0; slice < scratch.slices; ++slice) {
      Floats* out = scratch.plane + first_slice + slice;
      pass_y(
          slice,
          [out, stride](Index y, const Floats& squared, Word /*bits*/) {
            out[y * stride] = squared;
          },
          [](Index /*y*/) {});
    }
    for (Index line = 0; line < along_y.outputs; ++line) {
      const Index y = along_y.origin + line;
      const auto costs = [first = scratch.plane + line * stride,
                          first_group = along_z.groups.first](Index group) {
        return first + (group - first_group) * group_size;
      };
      Envelope(along_z, search.squares_z, costs)
          .run(
              wanted(scratch.wanted_z + line * along_z.tiles * (tile_size + 1), along_z),
              scratch.anchors,
              [&, front = along_z.origin](Index z, const Floats& squared, Word bits) {
                emit(front + z, y, x, squared, bits);
              },
              [&, front = along_z.origin](Index z) { skip(front + z, y, x); });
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

void gather(const Search& search, std::byte* scratch, Index column, float* out) {
  search_column(
      search, scratch, column,
      [&out](Index /*z*/, Index /*y*/, Index /*x*/, const Floats& squared, Word bits) {
        for_each_lane(squared, bits, [&](Index /*lane*/, float value) { *out++ = value; });
      },
      skip_nothing);
}

DistanceSums sum(const Search& search, std::byte* scratch, Index column, const Bits& except,
                 DistanceWeight weight) {
  // Doubles add these floats exactly up to about 1e9, so the order of the terms does not show.
  Doubles all(0);
  Doubles excepting(0);
  search_column(
      search, scratch, column,
      [&, except, weight](Index z, Index y, Index x, const Floats& squared, Word bits) {
        if (bits == 0) {
          return;
        }
        Floats weights = xsimd::sqrt(squared);
        if (weight == DistanceWeight::log_of_one_more) {
          weights = xsimd::log(weights + 1);
        }
        all += widened_sum(weights, bits);
        bits &= ~(except.word(z, y, column) >> (x & 63));
        if (bits != 0) {
          excepting += widened_sum(weights, bits);
        }
      },
      skip_nothing);
  return {xsimd::reduce_add(all), xsimd::reduce_add(excepting)};
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(NearestKernels, scratch_bytes, begin, write, gather, sum)

} // namespace maskgauge::detail
