#include "families/soft/difference.hpp"

#include "base/kernels/dispatch.hpp"
#include "families/soft/kernels/difference.hpp"

#include <cmath>

namespace maskgauge::detail {
namespace {

/// What a trace starts with. The scored pixels' words follow, which are none for all pixels, and
/// then each stripe's ids and differences.
struct Layout {
  Index height = 0;
  Index width = 0;
  Index in_bytes = 0; ///< whether differences are whole numbers of 255ths, and not floats

  [[nodiscard]] Index columns() const { return (width + word_bits - 1) / word_bits; }
  /// So many that a stripe stays in the cache from its check to its sums.
  [[nodiscard]] Index stripe_rows() const {
    return std::clamp<Index>((Index{1} << 14) / std::max<Index>(width, 1), 1, most_stripe_rows);
  }
};

struct DifferenceScratch {
  Buffer<BlockId> ids;
  Buffer<float> differences;
};

std::span<const Word> words_of(const Bitmap* bitmap, const Layout& layout) {
  return bitmap == nullptr ? std::span<const Word>{}
                           : std::span(bitmap->bits().words,
                                       static_cast<std::size_t>(layout.columns() * layout.height));
}

StripeWords from_row(std::span<const Word> words, Index y, const Layout& layout) {
  return {words.empty() ? nullptr : words.data() + y, layout.height};
}

template <class Level, class Difference>
DifferenceSums subtract_all(const DifferenceKernelsOf<Level, Difference>& kernel, Pair& pair,
                            const Layout& layout, std::span<const Word> scored, Bitmap* differs) {
  Levels& reference = SoftPair::of(pair).reference();
  Levels& prediction = SoftPair::of(pair).prediction();
  auto& scratch = pair.scratch<DifferenceScratch>();
  const Index most_blocks = layout.stripe_rows() * layout.columns();
  BlockId* ids = scratch.ids.reserve(most_blocks + 1);
  auto* differences =
      reinterpret_cast<Difference*>(scratch.differences.reserve(most_blocks * word_bits));
  DifferenceSums sums;
  for (Index top = 0; top < layout.height; top += layout.stripe_rows()) {
    const Index end = std::min(top + layout.stripe_rows(), layout.height);
    reference.check_range(end);
    prediction.check_range(end);
    Index count = 0;
    const auto subtract = [&](Index y, const Stripe<Level>& stripe) {
      count += kernel.subtract(stripe, ids + count, differences + count * word_bits,
                               differs != nullptr ? differs->writable().at(0, y, 0) : nullptr,
                               layout.height);
    };
    if constexpr (std::is_same_v<Level, float>) {
      for (Index y = top; y < end; ++y) {
        subtract(y, {reference.row(y, reference.shares()), prediction.row(y, prediction.shares()),
                     0, 0, layout.width, y - top, 1});
      }
    } else {
      subtract(top,
               {reference.rows().row<Level>(top), prediction.rows().row<Level>(top),
                reference.rows().stride, prediction.rows().stride, layout.width, 0, end - top});
    }
    kernel.add_change({ids, differences, count}, {}, from_row(scored, top, layout), sums);
    if (pair.is_still()) {
      continue;
    }
    pair.trace().put_array(std::span<const BlockId>(ids, static_cast<std::size_t>(count)));
    pair.trace().put_array(
        std::span<const Difference>(differences, static_cast<std::size_t>(count * word_bits)));
  }
  return sums;
}

/// One frame's trace, read stripe by stripe.
class TracedFrame {
public:
  explicit TracedFrame(TraceReader trace)
      : layout(trace.take<Layout>()), scored(trace.take_array<Word>()), trace_(trace) {
    TraceReader::require(layout.height >= 0 && layout.height <= max_side && layout.width >= 0 &&
                         layout.width <= max_side);
    TraceReader::require(scored.empty() || std::ssize(scored) == layout.columns() * layout.height);
  }

  /// The next stripe, of so many rows. Bytes' differences can be had as floats too.
  template <class Difference> Blocks<Difference> next(Index rows, bool check_ids) {
    const std::span<const BlockId> ids = trace_.take_array<BlockId>();
    const auto take = [&]<class Stored>(Stored) {
      const std::span<const Stored> values = trace_.take_array<Stored>();
      TraceReader::require(std::ssize(values) == std::ssize(ids) * word_bits);
      return values;
    };
    bool within = true;
    for (const BlockId id : check_ids ? ids : ids.first(0)) {
      within &= row_of(id) < rows && column_of(id) < layout.columns();
    }
    TraceReader::require(within);
    if constexpr (std::is_same_v<Difference, float>) {
      if (layout.in_bytes != 0) {
        widened_.clear();
        for (const std::int16_t value : take(std::int16_t{})) {
          widened_.push_back(static_cast<float>(value) / 255);
        }
        return {ids.data(), widened_.data(), std::ssize(ids)};
      }
    }
    return {ids.data(), take(Difference{}).data(), std::ssize(ids)};
  }

  Layout layout;
  std::span<const Word> scored;

private:
  TraceReader trace_;
  std::vector<float> widened_;
};

template <class Level, class Difference>
double squared_change(const DifferenceKernelsOf<Level, Difference>& kernel, TracedFrame& before,
                      TracedFrame& now, std::span<const Word> chosen) {
  const Layout& layout = now.layout;
  DifferenceSums sums;
  for (Index top = 0; top < layout.height; top += layout.stripe_rows()) {
    const Index rows = std::min(layout.stripe_rows(), layout.height - top);
    // Ids lead into memory only where they pick the chosen pixels' words.
    kernel.add_change(now.next<Difference>(rows, !chosen.empty()),
                      before.next<Difference>(rows, !chosen.empty()), from_row(chosen, top, layout),
                      sums);
  }
  return sums.squared;
}

} // namespace

MatteDifferenceScores measure_difference(Pair& pair, const Bitmap* scored, Bitmap* differs) {
  SoftPair& soft = SoftPair::of(pair);
  soft.reference().check_white();
  soft.prediction().check_white();
  const bool in_bytes = soft.reference().is_bytes() && soft.prediction().is_bytes();
  const Layout layout{soft.reference().rows().height, pair.grid().size[2], in_bytes ? 1 : 0};
  if (!pair.is_still()) {
    pair.trace().put(layout);
    pair.trace().put_array(words_of(scored, layout));
  }
  if (differs != nullptr) {
    differs->allocate(pair.grid().frame());
  }
  const DifferenceKernels& kernel = kernels<DifferenceKernels>();
  const DifferenceSums sums =
      in_bytes ? subtract_all(kernel.bytes, pair, layout, words_of(scored, layout), differs)
               : subtract_all(kernel.floats, pair, layout, words_of(scored, layout), differs);
  const double white = in_bytes ? 255 : 1;
  const auto pixels = static_cast<double>(
      std::max<Index>(scored != nullptr ? scored->count() : layout.height * layout.width, 1));
  return {.sad = sums.absolute / white / 1000,
          .mad = sums.absolute / white / pixels * 1000,
          .mse = sums.squared / (white * white) / pixels * 1000};
}

double dtssd(TraceReader before_trace, TraceReader now_trace) {
  TracedFrame before(before_trace);
  TracedFrame now(now_trace);
  if (before.layout.height != now.layout.height || before.layout.width != now.layout.width) {
    return 0;
  }
  const Box frame{{}, {1, now.layout.height, now.layout.width}};
  const BitmapKernels& bitmaps = kernels<BitmapKernels>();
  std::span<const Word> chosen = now.scored;
  Bitmap known; // A pixel that was ignored a frame ago has no known change.
  if (const Bits ignored = before_trace.ignored(frame); !ignored.box.empty()) {
    known.fill(frame);
    bitmaps.apply(BitOp::subtract, known.writable(), ignored, {});
    if (!chosen.empty()) {
      bitmaps.apply(BitOp::intersect, known.writable(), {chosen.data(), frame}, {});
    }
    chosen = words_of(&known, now.layout);
  }
  const Bits bits{chosen.data(), frame};
  const Index pixels = chosen.empty() ? frame.volume() : bitmaps.count_common(bits, bits);
  const DifferenceKernels& kernel = kernels<DifferenceKernels>();
  const double sum = before.layout.in_bytes != 0 && now.layout.in_bytes != 0
                         ? squared_change(kernel.bytes, before, now, chosen) / (255 * 255)
                         : squared_change(kernel.floats, before, now, chosen);
  return 100 * std::sqrt(sum / static_cast<double>(std::max<Index>(pixels, 1)));
}

} // namespace maskgauge::detail
