include_directories(.)
if(TRUESTEP_KERNELS_ONLY)
  add_subdirectory(fast)
  return()
endif()

find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_library(test_support STATIC
  support/campaign.cpp support/enclosures.cpp support/honest_adafactor.cpp support/honest_codec.cpp
  support/honest_expressions.cpp support/honest_iteration.cpp
  support/honest_formula.cpp support/honest_program.cpp support/honest_subject.cpp
  support/mutants.cpp support/random_formula.cpp support/scenarios.cpp)
target_link_libraries(test_support PUBLIC truestep::oracle truestep::fast)
set_target_properties(test_support PROPERTIES ${truestep_unity})

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC GTest::gtest rapidcheck)

add_executable(honest_campaign oracle/honest_campaign.cpp)
target_link_libraries(honest_campaign PRIVATE test_support)
add_executable(mutant_campaign oracle/mutant_campaign.cpp)
target_link_libraries(mutant_campaign PRIVATE test_support)

add_executable(truestep_tests
  io/array_test.cpp io/reports_test.cpp
  oracle/check_test.cpp oracle/codec_and_iteration_test.cpp oracle/envelope_test.cpp
  oracle/formula_envelope_test.cpp oracle/witness_test.cpp
  reference/agreement_test.cpp reference/projection_test.cpp
  rules/formula_test.cpp rules/rule_string_test.cpp)
target_link_libraries(truestep_tests PRIVATE test_main test_support truestep::reference)
# The tests' own code is not hot, and optimising it would double the build time.
target_compile_options(truestep_tests PRIVATE -O0)
set_target_properties(truestep_tests PROPERTIES ${truestep_unity})
gtest_discover_tests(truestep_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_executable(properties_tests
  ${PROJECT_SOURCE_DIR}/examples/claims_in_gtest.cpp
  properties/certificates_test.cpp properties/claims_test.cpp properties/figures_test.cpp
  properties/generators_test.cpp properties/invariant_test.cpp properties/subjects_test.cpp)
target_link_libraries(properties_tests PRIVATE
  test_main test_support truestep::properties fmt::fmt)
target_compile_options(properties_tests PRIVATE -O0)
set_target_properties(properties_tests PROPERTIES ${truestep_unity})
set_source_files_properties(${PROJECT_SOURCE_DIR}/examples/claims_in_gtest.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
gtest_discover_tests(properties_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
  PROPERTIES LABELS claims)

add_library(zoo STATIC zoo/adafactor.cpp zoo/kernel.cpp zoo/zoo.cpp)
target_link_libraries(zoo PUBLIC test_support)
target_compile_options(zoo PRIVATE $<$<CONFIG:Release>:-O2>)
set_target_properties(zoo PROPERTIES ${truestep_unity})

add_executable(zoo_report zoo/report.cpp)
target_link_libraries(zoo_report PRIVATE zoo fmt::fmt)

add_executable(zoo_certificates zoo/certificates.cpp)
target_link_libraries(zoo_certificates PRIVATE zoo nlohmann_json::nlohmann_json)
target_compile_options(zoo_certificates PRIVATE -O0)

add_executable(probe_tests
  ${PROJECT_SOURCE_DIR}/examples/probe_in_gtest.cpp
  oracle/library_test.cpp oracle/probe_test.cpp oracle/profiles_test.cpp zoo/zoo_test.cpp)
target_link_libraries(probe_tests PRIVATE test_main zoo GTest::gmock)
# The linker keeps these copies of the zoo's inline functions, so they must not be slow.
target_compile_options(probe_tests PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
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

add_subdirectory(fast)
add_subdirectory(fuzz)
