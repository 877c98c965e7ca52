# For coverage of the library, configure with -fsanitize=fuzzer-no-link in CMAKE_CXX_FLAGS.
if(NOT TARGET maskgauge_plain)
  message(FATAL_ERROR "MASKGAUGE_FUZZ needs the tests' plain versions; add -DMASKGAUGE_TESTS=ON.")
endif()
target_compile_options(maskgauge_plain PRIVATE -fno-sanitize=all) # It is not under test.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  maskgauge_compile_options(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE maskgauge_plain)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
