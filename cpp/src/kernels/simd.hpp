// What every kernel source includes.
//
// The linker keeps one copy of each inline function, and might keep the one built for AVX-512. So a
// kernel keeps its functions in an unnamed namespace, works on plain pointers that its caller
// allocated, and uses no container and throws nothing.
#pragma once

#include "kernels/dispatch.hpp"

#include <xsimd/xsimd.hpp>

#define MASKGAUGE_EXPORT_KERNELS(Table, ...)                                                       \
  template <> const Table& compiled_kernels<Table, Level::MASKGAUGE_LEVEL>() {                     \
    static constexpr Table table{__VA_ARGS__};                                                     \
    return table;                                                                                  \
  }

// Only AVX-512 VBMI2 compresses bytes in one step, which is too late an addition to require of the
// AVX-512 level. A function marked with this may use it, if can_compress_bytes().
#if defined(__AVX512BW__) && defined(__GNUC__)
#define MASKGAUGE_COMPRESSES_BYTES [[gnu::target("avx512vbmi2")]]
#endif

namespace maskgauge::detail {

static inline bool can_compress_bytes() {
#ifdef MASKGAUGE_COMPRESSES_BYTES
  return __builtin_cpu_supports("avx512vbmi2");
#else
  return false;
#endif
}

/// A hint only: the address may lie outside any object.
static inline void prefetch([[maybe_unused]] const void* base,
                            [[maybe_unused]] std::int64_t bytes) {
#ifdef __GNUC__
  const auto address = reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(bytes);
  __builtin_prefetch(reinterpret_cast<const void*>(address)); // NOLINT(performance-no-int-to-ptr)
#endif
}

} // namespace maskgauge::detail
