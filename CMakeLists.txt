cmake_minimum_required(VERSION 3.21)
project(maskgauge VERSION 0.1.0 LANGUAGES CXX)

option(MASKGAUGE_PYTHON "Build the Python extension" OFF)
option(MASKGAUGE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_subdirectory(cpp)
if(MASKGAUGE_PYTHON)
  add_subdirectory(python/bindings)
endif()
