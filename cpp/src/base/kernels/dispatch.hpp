// Run-time choice among the copies of a kernel source, one per instruction set.
//
// A kernel header declares a struct of function pointers. Its source, beside it, fills one and
// ends with MASKGAUGE_EXPORT_KERNELS. Callers write kernels<Table>().function(...).
#pragma once

#include <cstdint>

namespace maskgauge::detail {

enum class Level : std::uint8_t { baseline, avx2, avx512 };

Level active_level();

template <class Table, Level level> const Table& compiled_kernels();

template <class Table> const Table& kernels() {
#ifdef MASKGAUGE_X86
  static const Table& table =
      active_level() == Level::avx512 ? compiled_kernels<Table, Level::avx512>()
      : active_level() == Level::avx2 ? compiled_kernels<Table, Level::avx2>()
                                      : compiled_kernels<Table, Level::baseline>();
  return table;
#else
  return compiled_kernels<Table, Level::baseline>();
#endif
}

} // namespace maskgauge::detail
