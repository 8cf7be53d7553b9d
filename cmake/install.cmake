include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/truestep)
configure_file(cmake/truestep-config.cmake.in truestep-config.cmake @ONLY)
write_basic_package_version_file(truestep-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT truestep NAMESPACE truestep:: FILE truestep-targets.cmake DESTINATION ${destination})
install(FILES
  cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/truestep-config.cmake
  ${PROJECT_BINARY_DIR}/truestep-config-version.cmake
  DESTINATION ${destination})
