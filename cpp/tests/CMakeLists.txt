# Part of the main build, or on its own a test of an installed library.
cmake_minimum_required(VERSION 3.21)
project(maskgauge_tests LANGUAGES CXX)

if(NOT TARGET maskgauge::core)
  find_package(maskgauge REQUIRED)
  include(../cmake/compile_options.cmake)
  enable_testing()
endif()

file(GLOB plain_sources CONFIGURE_DEPENDS plain/*.cpp)
add_library(maskgauge_plain STATIC ${plain_sources})
target_link_libraries(maskgauge_plain PUBLIC maskgauge::core)

file(GLOB sources CONFIGURE_DEPENDS test_*.cpp)
add_executable(maskgauge_tests main.cpp ${sources})
target_link_libraries(maskgauge_tests PRIVATE maskgauge_plain)

# Apart, because it replaces operator new, which would hide some faults from AddressSanitizer.
add_executable(maskgauge_memory_tests main.cpp memory/allocations.cpp memory/test_memory.cpp)
target_link_libraries(maskgauge_memory_tests PRIVATE maskgauge::core)

foreach(target maskgauge_plain maskgauge_tests maskgauge_memory_tests)
  maskgauge_compile_options(${target})
endforeach()

set(levels neon)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(levels sse2 avx2 avx512)
endif()
foreach(level IN LISTS levels)
  add_test(NAME core_${level} COMMAND maskgauge_tests)
  set_tests_properties(core_${level} PROPERTIES
    ENVIRONMENT MASKGAUGE_SIMD=${level} SKIP_RETURN_CODE 77)
endforeach()
add_test(NAME memory COMMAND maskgauge_memory_tests)

# What the public headers cannot reach, which an installed library therefore skips.
if(TARGET maskgauge_core)
  add_executable(maskgauge_internal_tests main.cpp internal/test_laplace.cpp)
  target_link_libraries(maskgauge_internal_tests PRIVATE maskgauge::core)
  target_include_directories(maskgauge_internal_tests PRIVATE ../src)
  maskgauge_compile_options(maskgauge_internal_tests)
  add_test(NAME internal COMMAND maskgauge_internal_tests)
endif()
