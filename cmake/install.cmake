include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/truestep)
configure_file(cmake/truestep-config.cmake.in truestep-config.cmake @ONLY)
write_basic_package_version_file(truestep-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/truestep-config.cmake
  ${PROJECT_BINARY_DIR}/truestep-config-version.cmake
  DESTINATION ${destination})
foreach(part shared fast all)
  if(truestep_needs_all OR NOT part STREQUAL all)
    install(EXPORT truestep_${part} NAMESPACE truestep:: FILE truestep-${part}-targets.cmake
      DESTINATION ${destination})
  endif()
endforeach()

# <name>.pc, with paths relative to itself, so that the prefix can be chosen late, or moved.
function(truestep_pkg_config name description)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "REQUIRES;LIBS" "")
  file(RELATIVE_PATH to_headers
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/module.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(highway "")
if(truestep_needs_highway)
  set(highway libhwy)
endif()
truestep_pkg_config(truestep-kernels "Optimizer kernels, for C" LIBS -ltruestep_kernels)
truestep_pkg_config(truestep-fast "Optimizer kernels, for C++20"
  REQUIRES "${highway}" LIBS "-ltruestep_fast -ltruestep_rules ${OpenMP_CXX_FLAGS}")
if(truestep_needs_all)
  truestep_pkg_config(truestep-c "Probing an optimizer, for C" LIBS -ltruestep)
  truestep_pkg_config(truestep "${PROJECT_DESCRIPTION}, for C++20"
    REQUIRES "truestep-fast eigen3 fmt libzip mpfr gmp"
    LIBS "-ltruestep_properties -ltruestep_oracle -ltruestep_reference -ltruestep_exact -ltruestep_program -ltruestep_io -lrapidcheck -lmpfi -ldl")
endif()
