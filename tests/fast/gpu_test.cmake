# gpu_test, and gpu_test_on_host, which has a stand-in for the runtime. The GPU kit has both too.
include(${CMAKE_CURRENT_LIST_DIR}/cuda_page.cmake)
add_library(gpu_checks OBJECT
  ${CMAKE_CURRENT_LIST_DIR}/gpu_test.cpp ${CMAKE_CURRENT_BINARY_DIR}/cuda_page.cpp)
target_include_directories(gpu_checks PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(gpu_checks SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(gpu_checks PUBLIC truestep::fast)
target_compile_definitions(gpu_checks PRIVATE TRUESTEP_CPU=$<BOOL:${TRUESTEP_CPU}>)
target_compile_options(gpu_checks PUBLIC -O1)

add_executable(gpu_test)
target_link_libraries(gpu_test PRIVATE gpu_checks truestep::cuda)
add_executable(gpu_test_on_host ${CMAKE_CURRENT_LIST_DIR}/host_runtime.cpp)
target_link_libraries(gpu_test_on_host PRIVATE gpu_checks)
