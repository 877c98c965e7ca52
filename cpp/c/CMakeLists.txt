file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(maskgauge_c SHARED ${sources})
add_library(maskgauge::c ALIAS maskgauge_c)
maskgauge_compile_options(maskgauge_c)
target_link_libraries(maskgauge_c PRIVATE maskgauge::core)
target_include_directories(maskgauge_c INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
# A host needs no C++ compiler.
set_target_properties(maskgauge_c PROPERTIES
  EXPORT_NAME c DEFINE_SYMBOL MASKGAUGE_C_EXPORTS INTERFACE_COMPILE_FEATURES "")
