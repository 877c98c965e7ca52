# The options of all of the project's own targets. They come after a host's flags, and so win.
function(maskgauge_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF UNITY_BUILD OFF
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /utf-8 /fp:precise)
  else()
    # Scores can be infinite, and fused multiply-adds would make them depend on the instruction set.
    target_compile_options(${target} PRIVATE -ffp-contract=off -fno-fast-math -fno-math-errno
      -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${MASKGAUGE_WERROR}>:-Werror>)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # False alarms in its own std::string and AVX-512 headers (GCC bugs 105329 and 105593).
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
endfunction()
