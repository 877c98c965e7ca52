# A host project. It takes the library from MASKGAUGE_SOURCE if that is set, and else installed.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(MASKGAUGE_SOURCE)
  add_subdirectory(${MASKGAUGE_SOURCE} maskgauge)
else()
  find_package(maskgauge ${EXPECTED_VERSION} REQUIRED)
endif()

# The work is in a shared library, as it would be in a pipeline's plug-in.
set(CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS ON)
add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE maskgauge::core)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE plugin)
