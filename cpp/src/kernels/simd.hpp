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
