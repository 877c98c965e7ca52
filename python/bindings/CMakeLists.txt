find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS OPT_SIZE ${sources})
maskgauge_compile_options(_core)
target_link_libraries(_core PRIVATE maskgauge::core)
target_precompile_headers(_core PRIVATE <pybind11/numpy.h> <pybind11/stl.h>)
install(TARGETS _core DESTINATION .)
