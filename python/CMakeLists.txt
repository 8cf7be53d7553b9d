# The compiled half of the Python package: the namespace package _truestep. In a checkout,
# PYTHONPATH=python:build/dev/python joins it to the rest.
truestep_find(python3-dev Python 3.11 COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
if(NOT TRUESTEP_PYTHON STREQUAL AUTO)
  truestep_stop_if_missing()
  set(required REQUIRED)
endif()
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG ${required})
endif()
if(NOT nanobind_FOUND)
  return()
endif()

# _truestep.<name>, from sources in native/. It has the stable ABI if wheel.py-api asks for that.
function(truestep_extension name)
  set(target truestep_python_${name})
  nanobind_add_module(${target} NB_DOMAIN ${target} STABLE_ABI NB_SUPPRESS_WARNINGS ${ARGN})
  set_target_properties(${target} PROPERTIES ${truestep_unity} UNITY_BUILD_BATCH_SIZE 0
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/_truestep)
  target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
  truestep_expose_headers(${target} PRIVATE)
  if(SKBUILD)
    install(TARGETS ${target} LIBRARY DESTINATION _truestep COMPONENT python)
  endif()
endfunction()

truestep_extension(core native/core.cpp native/core_claims.cpp native/core_oracle.cpp
  native/core_refute.cpp native/core_reports.cpp
  native/core_rules.cpp native/core_solve.cpp native/core_subject.cpp
  native/core_traces.cpp)
target_compile_definitions(truestep_python_core PRIVATE TRUESTEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(truestep_python_core PRIVATE truestep::properties truestep::fast)
# Debian's RapidCheck is compiled for executables, and reaches libstdc++'s data by relative address.
# So this module has its own libstdc++, and its own nanobind domain, which no exception leaves.
target_link_options(truestep_python_core PRIVATE $<$<PLATFORM_ID:Linux>:-static-libstdc++>)

truestep_extension(kernels NOMINSIZE
  native/kernels.cpp native/kernels_batch.cpp native/kernels_call.cpp native/kernels_tensors.cpp)
target_link_libraries(truestep_python_kernels PRIVATE
  truestep::fast $<TARGET_NAME_IF_EXISTS:truestep_cuda>)
target_compile_definitions(truestep_python_kernels PRIVATE
  TRUESTEP_CUDA=$<BOOL:${TRUESTEP_HAVE_CUDA}>)
target_include_directories(truestep_python_kernels SYSTEM PRIVATE
  ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

# nanobind's own sources are not ours to lint, or to hold to our warnings.
set(runtime nanobind-static)
if(TARGET nanobind-static-abi3)
  set(runtime nanobind-static-abi3)
endif()
set_target_properties(${runtime} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(${runtime} PRIVATE -w)

if(SKBUILD)
  install(PROGRAMS $<TARGET_FILE:truestep_cli> DESTINATION _truestep COMPONENT python)
  install(DIRECTORY _truestep DESTINATION . COMPONENT python FILES_MATCHING PATTERN "*.pyi")
  install(FILES ${PROJECT_SOURCE_DIR}/oracle/subjects/truestep_subject.h
    DESTINATION _truestep/include COMPONENT python)
  install(FILES truestep/py.typed DESTINATION _truestep COMPONENT python)
  install(FILES installed/require_libraries.py DESTINATION _truestep RENAME __init__.py
    COMPONENT python)
  install(FILES installed/_truestep_command.py DESTINATION . COMPONENT python)
endif()
