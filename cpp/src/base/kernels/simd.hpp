// What every kernel source includes.
//
// The linker keeps one copy of each inline function, and might keep the one built for AVX-512. So a
// kernel keeps its functions in an unnamed namespace, works on plain pointers that its caller
// allocated, and uses no container and throws nothing.
#pragma once

#include "base/kernels/dispatch.hpp"

#include <xsimd/xsimd.hpp>

#define MASKGAUGE_EXPORT_KERNELS(Table, ...)                                                       \
  template <> const Table& compiled_kernels<Table, Level::MASKGAUGE_LEVEL>() {                     \
    static constexpr Table table{__VA_ARGS__};                                                     \
    return table;                                                                                  \
  }

namespace maskgauge::detail {

/// A hint only: the address may lie outside any object.
static inline void prefetch([[maybe_unused]] const void* base,
                            [[maybe_unused]] std::int64_t bytes) {
#ifdef __GNUC__
  const auto address = reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(bytes);
  __builtin_prefetch(reinterpret_cast<const void*>(address)); // NOLINT(performance-no-int-to-ptr)
#endif
}

} // namespace maskgauge::detail

#if XSIMD_WITH_NEON64 && !XSIMD_WITH_SVE
// For floats, xsimd has only the estimates of 32-bit Arm, which are inexact and make NaN of
// infinity. AArch64 has the exact instructions.
namespace xsimd::kernel {

template <>
XSIMD_INLINE batch<float> sqrt<default_arch>(const batch<float>& values,
                                             requires_arch<neon>) noexcept {
  return vsqrtq_f32(values);
}

template <>
XSIMD_INLINE batch<float> div<default_arch>(const batch<float>& values,
                                            const batch<float>& divisors,
                                            requires_arch<neon>) noexcept {
  return vdivq_f32(values, divisors);
}

} // namespace xsimd::kernel
#endif
