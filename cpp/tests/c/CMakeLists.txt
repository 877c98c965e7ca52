# Part of the main build, or on its own a host that has no C++.
cmake_minimum_required(VERSION 3.21)
project(maskgauge_c_caller LANGUAGES C)

add_executable(maskgauge_c_caller caller.c)
if(TARGET maskgauge::c)
  # The sanitizers of the C++ library need their C++ runtime.
  set_target_properties(maskgauge_c_caller PROPERTIES LINKER_LANGUAGE CXX)
  add_test(NAME c COMMAND maskgauge_c_caller)
else()
  find_package(maskgauge REQUIRED)
endif()
target_link_libraries(maskgauge_c_caller PRIVATE maskgauge::c)
set_target_properties(maskgauge_c_caller PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
if(NOT MSVC)
  target_compile_options(maskgauge_c_caller PRIVATE -Wall -Wextra -Wpedantic -Werror)
endif()
