# Read both by this build and by the installed package, so that the two cannot differ.

# find_package(name ...), noting the Debian package if it is missing.
macro(truestep_find debian name)
  find_package(${name} ${ARGN})
  if(NOT ${name}_FOUND)
    list(APPEND truestep_missing ${debian})
  endif()
endmacro()

# The same for pkg-config's modules, as the target PkgConfig::<name>.
macro(truestep_find_modules debian name)
  pkg_check_modules(${name} IMPORTED_TARGET ${ARGN})
  if(NOT ${name}_FOUND)
    list(APPEND truestep_missing ${debian})
  endif()
endmacro()

function(truestep_describe_missing result)
  list(JOIN truestep_missing " " packages)
  string(CONCAT text "truestep needs system libraries that are missing or too old. On Debian:\n"
    "  apt-get install ${packages}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(truestep_stop_if_missing)
  if(truestep_missing)
    truestep_describe_missing(text)
    message(FATAL_ERROR "${text}")
  endif()
endfunction()

set(truestep_missing "")
if(truestep_needs_highway)
  truestep_find(libhwy-dev hwy 1.0.3 CONFIG)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    truestep_find(g++ OpenMP COMPONENTS CXX)
  else()
    truestep_find(libomp-dev OpenMP COMPONENTS CXX)
  endif()
endif()
if(truestep_needs_all)
  # Older versions, such as Debian 12's default, share one precision between threads.
  cmake_host_system_information(RESULT truestep_release QUERY DISTRIB_VERSION_CODENAME)
  if(truestep_release STREQUAL bookworm)
    truestep_find(libboost1.81-dev Boost 1.81 CONFIG)
  else()
    truestep_find(libboost-dev Boost 1.81 CONFIG)
  endif()
  truestep_find(libeigen3-dev Eigen3 3.4 CONFIG)
  truestep_find(libfmt-dev fmt 9 CONFIG)
  truestep_find(nlohmann-json3-dev nlohmann_json 3.11 CONFIG)
  truestep_find(librapidcheck-dev rapidcheck CONFIG)
  truestep_find(pkg-config PkgConfig)
  if(PkgConfig_FOUND)
    truestep_find_modules(libmpfr-dev truestep_mpfr mpfr gmp)
    truestep_find_modules(libzip-dev truestep_zip libzip)
  endif()
  if(PROJECT_NAME STREQUAL truestep) # only the command needs it
    truestep_find(libcli11-dev CLI11 2.1 CONFIG)
  endif()
  find_library(TRUESTEP_MPFI_LIBRARY mpfi) # MPFI ships no package file
  find_path(TRUESTEP_MPFI_INCLUDE_DIR mpfi.h)
  if(NOT TRUESTEP_MPFI_LIBRARY OR NOT TRUESTEP_MPFI_INCLUDE_DIR)
    list(APPEND truestep_missing libmpfi-dev)
  elseif(NOT TARGET truestep::mpfi)
    add_library(truestep::mpfi UNKNOWN IMPORTED)
    set_target_properties(truestep::mpfi PROPERTIES
      IMPORTED_LOCATION ${TRUESTEP_MPFI_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${TRUESTEP_MPFI_INCLUDE_DIR})
  endif()
endif()
