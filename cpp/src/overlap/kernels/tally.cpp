#include "overlap/kernels/tally.hpp"

#include "base/kernels/strided.hpp"
#include "base/kernels/words.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <utility>

namespace maskgauge::detail {
namespace {

constexpr std::uint32_t not_small = 1 << 16;

template <class T>
std::uint32_t narrow_as(const std::byte* first, Index stride, Index count,
                        SmallLabel* __restrict out) {
  const auto convert = [&](auto step) {
    using Bits = std::conditional_t<std::is_integral_v<T>, T, xsimd::as_unsigned_integer_t<T>>;
    Bits any = 0;
    for (Index index = 0; index < count; ++index) {
      T value{};
      std::memcpy(&value, first + index * step, sizeof(T));
      if constexpr (std::is_integral_v<T>) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): `any` reports a negative value
        out[index] = static_cast<SmallLabel>(value);
        any |= value;
      } else {
        // Adding this leaves a small whole number in the low bits, and is defined for any value.
        constexpr T shift = T{1} / std::numeric_limits<T>::epsilon();
        const T shifted = value + shift;
        const Bits label = std::bit_cast<Bits>(shifted) ^ std::bit_cast<Bits>(shift);
        out[index] = static_cast<SmallLabel>(label);
        any |= label | (shifted - shift == value ? Bits{0} : Bits{not_small});
      }
    }
    return std::in_range<SmallLabel>(any) ? static_cast<std::uint32_t>(any) : not_small;
  };
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    return with_known_stride<1, 1, -1, 2, 3, 4>(stride, convert);
  } else {
    return with_known_stride<sizeof(T), 1>(stride, convert);
  }
}

std::uint32_t narrow(const std::byte* first, Index stride, Index count, ElementType type,
                     SmallLabel* out) {
  const auto as = [&]<class T>(T /*example*/) { return narrow_as<T>(first, stride, count, out); };
  const bool is_signed = type.kind == NumberKind::signed_integer;
  if (type.kind == NumberKind::floating) {
    return type.bytes == 4 ? as(0.0F) : type.bytes == 8 ? as(0.0) : not_small;
  }
  switch (type.kind == NumberKind::boolean ? 0 : type.bytes) {
  case 1:
    return is_signed ? as(std::int8_t{}) : as(std::uint8_t{});
  case 2:
    return is_signed ? as(std::int16_t{}) : as(std::uint16_t{});
  case 4:
    return as(std::uint32_t{});
  case 8:
    return as(std::uint64_t{});
  default:
    return not_small;
  }
}

Index erase(SmallLabel* __restrict reference, SmallLabel* __restrict prediction, Index count,
            SmallLabel value) {
  std::int32_t erased = 0;
  for (Index index = 0; index < count; ++index) {
    const bool hit = reference[index] == value;
    erased += hit ? 1 : 0;
    reference[index] = hit ? 0 : reference[index];
    prediction[index] = hit ? 0 : prediction[index];
  }
  return erased;
}

/// A word's pixels one by one.
void add_each(const SmallLabel* reference, const SmallLabel* prediction, LabelCount* counts) {
  // The counters' places are worked out first, with vectors.
  static_assert(offsetof(LabelCount, in_prediction) == 8);
  std::uint32_t places[2 * word_bits];
  for (Index index = 0; index < word_bits; ++index) {
    const std::uint32_t agree = reference[index] == prediction[index] ? 1 : 0;
    places[index] = reference[index] * std::uint32_t{sizeof(LabelCount)} + agree * 4;
    places[word_bits + index] = prediction[index] * std::uint32_t{sizeof(LabelCount)} + 8;
  }
  auto* const first = reinterpret_cast<std::byte*>(counts);
  for (Index index = 0; index < 2 * word_bits; index += 8) {
    for (Index next = 0; next < 8; ++next) {
      ++*reinterpret_cast<std::uint32_t*>(first + places[index + next]);
    }
  }
}

void add(const SmallLabel* reference, const SmallLabel* prediction, Index count,
         LabelCount* counts) {
  using Batch = xsimd::batch<SmallLabel>;
  constexpr int most_runs = 32; // in a word, beyond which its pixels are quicker
  Index start = 0;
  const auto end_run = [&](Index end) {
    const auto length = static_cast<std::uint32_t>(end - start);
    const SmallLabel one = reference[start];
    const SmallLabel other = prediction[start];
    counts[one].in_reference[one == other ? 1 : 0] += length;
    counts[other].in_prediction += length;
    start = end;
  };
  for (Index base = 0; base < count; base += word_bits) {
    const Word same = word_where<SmallLabel>([&](Index lane) {
      const auto change = [&](const SmallLabel* labels) {
        return Batch::load_unaligned(labels + base + lane) ^
               Batch::load_unaligned(labels + base + lane - 1);
      };
      return (change(reference) | change(prediction)) == Batch(0);
    });
    Word ends = ~same & bit_range(0, count - base);
    if (std::popcount(ends) > most_runs && base + word_bits < count) {
      end_run(base);
      add_each(reference + base, prediction + base, counts);
      start = base + word_bits;
      continue;
    }
    for (; ends != 0; ends &= ends - 1) {
      end_run(base + std::countr_zero(ends));
    }
  }
  end_run(count);
}

} // namespace

MASKGAUGE_EXPORT_KERNELS(TallyKernels, narrow, erase, add)

} // namespace maskgauge::detail
