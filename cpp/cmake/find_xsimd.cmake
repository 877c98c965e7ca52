# Sets MASKGAUGE_XSIMD_DIR. The headers are looked for directly, since pythran's wheel, which is
# how pip gets them, has no CMake package.
if(SKBUILD) # The isolated build's pythran goes before an older one in the user's environment.
  execute_process(COMMAND ${Python_EXECUTABLE} -c
    "import importlib.metadata as m; print(m.distribution('pythran').locate_file(''))"
    OUTPUT_VARIABLE site_packages OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  file(TO_CMAKE_PATH "${site_packages}" site_packages)
  list(PREPEND CMAKE_PREFIX_PATH ${site_packages})
endif()
find_path(MASKGAUGE_XSIMD_DIR xsimd/xsimd.hpp PATH_SUFFIXES pythran DOC "The folder that holds xsimd/")

set(xsimd_major 0)
set(xsimd_problem "none were found")
if(EXISTS "${MASKGAUGE_XSIMD_DIR}/xsimd/config/xsimd_config.hpp")
  file(STRINGS "${MASKGAUGE_XSIMD_DIR}/xsimd/config/xsimd_config.hpp" xsimd_major
    REGEX "define XSIMD_VERSION_MAJOR")
  string(REGEX MATCH "[0-9]+" xsimd_major "${xsimd_major}")
  set(xsimd_problem "those in ${MASKGAUGE_XSIMD_DIR} are of version ${xsimd_major}")
endif()
if(xsimd_major LESS 14)
  unset(MASKGAUGE_XSIMD_DIR CACHE) # So that the next run looks again.
  message(FATAL_ERROR
    "Building maskgauge needs the headers of xsimd 14, but ${xsimd_problem}. Install xsimd 14 and "
    "add its prefix to CMAKE_PREFIX_PATH, or run `pip install --no-deps --target deps pythran` "
    "and configure with -DCMAKE_PREFIX_PATH=$PWD/deps.")
endif()
