add_executable(print_digests fast/print_digests.cpp)
target_include_directories(print_digests PRIVATE .)
target_link_libraries(print_digests PRIVATE truestep::fast)
if(TRUESTEP_KERNELS_ONLY)
  return()
endif()

find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_library(test_support STATIC
  support/campaign.cpp support/honest_program.cpp support/honest_subject.cpp support/scenarios.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC truestep::oracle truestep::fast)

add_executable(honest_campaign oracle/honest_campaign.cpp)
target_link_libraries(honest_campaign PRIVATE test_support)

add_executable(truestep_tests
  support/main.cpp
  fast/kernel_properties_test.cpp fast/step_test.cpp
  io/array_test.cpp io/reports_test.cpp
  oracle/check_test.cpp oracle/envelope_test.cpp
  reference/agreement_test.cpp reference/projection_test.cpp
  rules/rule_string_test.cpp)
target_link_libraries(truestep_tests PRIVATE test_support GTest::gtest rapidcheck)
# The tests' own code is not hot, and optimising it would double the build time.
target_compile_options(truestep_tests PRIVATE -O0)
gtest_discover_tests(truestep_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_executable(properties_tests
  support/main.cpp ${PROJECT_SOURCE_DIR}/examples/claims_in_gtest.cpp
  properties/certificates_test.cpp properties/claims_test.cpp properties/figures_test.cpp
  properties/subjects_test.cpp)
target_link_libraries(properties_tests PRIVATE
  test_support truestep::properties fmt::fmt GTest::gtest)
target_compile_options(properties_tests PRIVATE -O0)
set_target_properties(properties_tests PROPERTIES ${truestep_unity})
set_source_files_properties(${PROJECT_SOURCE_DIR}/examples/claims_in_gtest.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
gtest_discover_tests(properties_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_library(zoo STATIC zoo/adafactor.cpp zoo/kernel.cpp zoo/zoo.cpp)
target_link_libraries(zoo PUBLIC test_support)
target_compile_options(zoo PRIVATE $<$<CONFIG:Release>:-O2>)
set_target_properties(zoo PROPERTIES ${truestep_unity})

add_executable(zoo_report zoo/report.cpp)
target_link_libraries(zoo_report PRIVATE zoo fmt::fmt)

add_executable(probe_tests
  support/main.cpp ${PROJECT_SOURCE_DIR}/examples/probe_in_gtest.cpp
  oracle/probe_test.cpp oracle/profiles_test.cpp zoo/zoo_test.cpp)
target_link_libraries(probe_tests PRIVATE zoo GTest::gmock rapidcheck)
target_compile_options(probe_tests PRIVATE -O0)
set_target_properties(probe_tests PROPERTIES ${truestep_unity})
gtest_discover_tests(probe_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_executable(check_a_kernel ${PROJECT_SOURCE_DIR}/examples/check_a_kernel.cpp)
target_link_libraries(check_a_kernel PRIVATE truestep::fast truestep::oracle)
add_test(NAME Examples.CheckAKernel COMMAND check_a_kernel)

add_library(forbidden_import OBJECT EXCLUDE_FROM_ALL oracle/forbidden_import.cpp)
set_target_properties(forbidden_import PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(forbidden_import PRIVATE truestep::oracle)
add_test(NAME Layout.TheOracleCannotImportFast
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target forbidden_import)
set_tests_properties(Layout.TheOracleCannotImportFast PROPERTIES
  PASS_REGULAR_EXPRESSION "fast/buffers.h.*(No such file|not found)")

if(TRUESTEP_HAVE_CUDA)
  add_executable(gpu_test fast/gpu_test.cpp)
  target_include_directories(gpu_test PRIVATE .)
  target_include_directories(gpu_test SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(gpu_test PRIVATE truestep::cuda GTest::gtest_main)
  gtest_discover_tests(gpu_test DISCOVERY_MODE PRE_TEST)

  add_library(kernel_ptx OBJECT ${PROJECT_SOURCE_DIR}/fast/cuda/step.cu)
  set_target_properties(kernel_ptx PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 80-virtual)
  target_link_libraries(kernel_ptx PRIVATE truestep::fast)
  add_test(NAME Cuda.ThePtxRoundsToNearest COMMAND ${CMAKE_COMMAND}
    -DPTX=$<TARGET_OBJECTS:kernel_ptx> -P ${CMAKE_CURRENT_SOURCE_DIR}/fast/check_ptx.cmake)
endif()
