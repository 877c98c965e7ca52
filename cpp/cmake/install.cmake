# One relocatable layout serves `cmake --install` and the wheel.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/maskgauge)

install(TARGETS maskgauge_core maskgauge_c EXPORT maskgauge
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT maskgauge NAMESPACE maskgauge:: FILE maskgauge-targets.cmake DESTINATION ${package_dir})

write_basic_package_version_file(maskgauge-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cpp/cmake/maskgauge-config.cmake ${PROJECT_BINARY_DIR}/maskgauge-config-version.cmake
  DESTINATION ${package_dir})

if(NOT SKBUILD) # A wheel has the notices in its metadata.
  install(FILES LICENSE licenses/xsimd.txt DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/maskgauge)
endif()
