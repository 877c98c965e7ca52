cmake_minimum_required(VERSION 3.21)
project(score_video LANGUAGES CXX)

if(NOT TARGET maskgauge::core)
  find_package(maskgauge 0.1 REQUIRED)
endif()

add_executable(score_video score_video.cpp)
target_link_libraries(score_video PRIVATE maskgauge::core)
