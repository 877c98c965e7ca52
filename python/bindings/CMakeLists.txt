find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS OPT_SIZE ${sources})
maskgauge_compile_options(_core)
target_link_libraries(_core PRIVATE maskgauge::core)
# As one file, since most of the time goes into the parts of pybind11 that every file would repeat.
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS _core DESTINATION .)
