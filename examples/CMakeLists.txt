# A project of its own, built against an installed truestep:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.25)
project(truestep_examples LANGUAGES C CXX)

find_package(truestep CONFIG REQUIRED)
add_executable(check_a_kernel check_a_kernel.cpp)
target_link_libraries(check_a_kernel PRIVATE truestep::fast truestep::oracle)

find_package(GTest CONFIG REQUIRED)
add_executable(claims_in_gtest claims_in_gtest.cpp)
target_link_libraries(claims_in_gtest PRIVATE truestep::properties GTest::gtest_main)
add_executable(probe_in_gtest probe_in_gtest.cpp)
target_link_libraries(probe_in_gtest PRIVATE truestep::oracle GTest::gmock_main)

add_executable(probe_a_callback probe_a_callback.c adamw.c)
target_include_directories(probe_a_callback PRIVATE
  $<TARGET_PROPERTY:truestep::c,INTERFACE_INCLUDE_DIRECTORIES>/truestep/oracle/subjects)
target_link_libraries(probe_a_callback PRIVATE truestep::c m)

add_executable(step_tensors step_tensors.c)
target_link_libraries(step_tensors PRIVATE truestep::kernels)
