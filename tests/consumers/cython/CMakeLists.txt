cmake_minimum_required(VERSION 3.21)
project(loops LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(maskgauge REQUIRED)

add_custom_command(OUTPUT loops.cpp DEPENDS loops.pyx
  COMMAND Python::Interpreter -m cython --cplus ${CMAKE_CURRENT_SOURCE_DIR}/loops.pyx -o loops.cpp)
Python_add_library(loops MODULE WITH_SOABI loops.cpp)
target_link_libraries(loops PRIVATE maskgauge::core)
