include(CheckCXXSourceCompiles)
include(cmake/find_xsimd.cmake)
find_package(Threads REQUIRED)

# The compiler is asked, since CMAKE_SYSTEM_PROCESSOR is the host's in some cross builds.
check_cxx_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}" MASKGAUGE_X86)

set(levels baseline)
set(baseline_flags "")
if(MASKGAUGE_X86)
  list(APPEND levels avx2 avx512)
  if(MSVC)
    set(avx2_flags /arch:AVX2)
    set(avx512_flags /arch:AVX512)
  else()
    set(avx2_flags -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt)
    set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl
      -mprefer-vector-width=512)
  endif()
endif()

function(maskgauge_core_options target)
  maskgauge_compile_options(${target})
  target_include_directories(${target} BEFORE PRIVATE include src)
  target_include_directories(${target} SYSTEM PRIVATE ${MASKGAUGE_XSIMD_DIR})
  target_compile_definitions(${target} PRIVATE $<$<BOOL:${MASKGAUGE_X86}>:MASKGAUGE_X86>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    # False alarms in the standard library, which come only when its headers are precompiled.
    target_compile_options(${target} PRIVATE -Wno-array-bounds -Wno-free-nonheap-object -Wno-nonnull
      -Wno-stringop-overflow -Wno-stringop-overread)
  endif()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
set(kernel_sources ${sources})
list(FILTER kernel_sources INCLUDE REGEX "/kernels/[^/]+$")
list(REMOVE_ITEM sources ${kernel_sources})

add_library(maskgauge_core STATIC ${sources})
add_library(maskgauge::core ALIAS maskgauge_core)
maskgauge_core_options(maskgauge_core)
set_target_properties(maskgauge_core PROPERTIES EXPORT_NAME core OUTPUT_NAME maskgauge)
target_include_directories(maskgauge_core INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(maskgauge_core PUBLIC Threads::Threads)
target_precompile_headers(maskgauge_core PRIVATE
  <algorithm> <cmath> <functional> <map> <memory> <mutex> <optional> <span> <string> <variant> <vector>)

foreach(level IN LISTS levels)
  add_library(maskgauge_${level} OBJECT ${kernel_sources})
  maskgauge_core_options(maskgauge_${level})
  target_compile_definitions(maskgauge_${level} PRIVATE MASKGAUGE_LEVEL=${level})
  # Optimized in every build type, so that no shared inline function is emitted with wider
  # instructions than the CPU has (see base/kernels/simd.hpp).
  target_compile_options(maskgauge_${level} PRIVATE ${${level}_flags} $<$<NOT:$<BOOL:${MSVC}>>:-O3>)
  target_precompile_headers(maskgauge_${level} PRIVATE <xsimd/xsimd.hpp>)
  target_sources(maskgauge_core PRIVATE $<TARGET_OBJECTS:maskgauge_${level}>)
endforeach()
