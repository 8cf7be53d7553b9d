# Read both by this build and by the installed package, so that the two cannot differ.
if(TRUESTEP_CPU OR NOT TRUESTEP_KERNELS_ONLY)
  find_package(hwy 1.0.3 CONFIG REQUIRED)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
endif()
if(NOT TRUESTEP_KERNELS_ONLY)
  find_package(Boost 1.81 CONFIG REQUIRED) # older versions share one precision between threads
  find_package(Eigen3 3.4 CONFIG REQUIRED)
  find_package(fmt 9 CONFIG REQUIRED)
  find_package(nlohmann_json 3.11 CONFIG REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(truestep_mpfr REQUIRED IMPORTED_TARGET mpfr gmp)
  pkg_check_modules(truestep_zip REQUIRED IMPORTED_TARGET libzip)
  find_package(rapidcheck CONFIG REQUIRED)
  if(NOT TARGET truestep::mpfi) # MPFI ships no package file
    find_library(TRUESTEP_MPFI_LIBRARY mpfi REQUIRED)
    find_path(TRUESTEP_MPFI_INCLUDE_DIR mpfi.h REQUIRED)
    add_library(truestep::mpfi UNKNOWN IMPORTED)
    set_target_properties(truestep::mpfi PROPERTIES
      IMPORTED_LOCATION ${TRUESTEP_MPFI_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${TRUESTEP_MPFI_INCLUDE_DIR})
  endif()
endif()
