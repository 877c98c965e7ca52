find_package(Threads REQUIRED)

find_package(xsimd 14 QUIET)
find_path(MASKGAUGE_XSIMD_DIR xsimd/xsimd.hpp HINTS ${xsimd_INCLUDE_DIRS} PATH_SUFFIXES pythran)
find_package(Eigen3 QUIET NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
if(NOT MASKGAUGE_XSIMD_DIR OR NOT TARGET Eigen3::Eigen)
  message(FATAL_ERROR
    "Building maskgauge needs the headers of xsimd 14 and Eigen 3.4. Install both with your "
    "package manager, or run `pip install --target deps pythran cmeel-eigen` and configure with "
    "-DCMAKE_PREFIX_PATH=$PWD/deps.")
endif()
get_target_property(eigen_dirs Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)

function(maskgauge_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /utf-8)
  else()
    # Fused multiply-adds would make results depend on the instruction set.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off
      -fno-math-errno $<$<BOOL:${MASKGAUGE_WERROR}>:-Werror>)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # False alarms in its own std::string and AVX-512 headers (GCC bugs 105329 and 105593).
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
endfunction()

function(maskgauge_core_options target)
  maskgauge_compile_options(${target})
  target_include_directories(${target} PRIVATE include src)
  target_include_directories(${target} SYSTEM PRIVATE ${MASKGAUGE_XSIMD_DIR} ${eigen_dirs})
  target_compile_definitions(${target} PRIVATE EIGEN_MPL2_ONLY $<$<BOOL:${x86}>:MASKGAUGE_X86>)
endfunction()

set(levels baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(x86 ON)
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

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.cpp)
list(REMOVE_ITEM sources ${kernel_sources})

add_library(maskgauge_core STATIC ${sources})
add_library(maskgauge::core ALIAS maskgauge_core)
maskgauge_core_options(maskgauge_core)
set_target_properties(maskgauge_core PROPERTIES EXPORT_NAME core OUTPUT_NAME maskgauge)
target_include_directories(maskgauge_core INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(maskgauge_core PUBLIC Threads::Threads)

foreach(level IN LISTS levels)
  add_library(maskgauge_${level} OBJECT ${kernel_sources})
  maskgauge_core_options(maskgauge_${level})
  target_compile_definitions(maskgauge_${level} PRIVATE MASKGAUGE_LEVEL=${level})
  # Optimized in every build type, so that no shared inline function is emitted with wider
  # instructions than the CPU has (see kernels/simd.hpp).
  target_compile_options(maskgauge_${level} PRIVATE ${${level}_flags} $<$<NOT:$<BOOL:${MSVC}>>:-O3>)
  target_sources(maskgauge_core PRIVATE $<TARGET_OBJECTS:maskgauge_${level}>)
endforeach()
