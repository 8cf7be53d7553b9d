# A project of its own, built against an installed truestep:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.25)
project(truestep_examples LANGUAGES CXX)

find_package(truestep CONFIG REQUIRED)
add_executable(check_a_kernel check_a_kernel.cpp)
target_link_libraries(check_a_kernel PRIVATE truestep::fast truestep::oracle)

find_package(GTest CONFIG REQUIRED)
add_executable(claims_in_gtest claims_in_gtest.cpp)
target_link_libraries(claims_in_gtest PRIVATE truestep::properties GTest::gtest_main)
