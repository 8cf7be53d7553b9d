if(TRUESTEP_HAVE_CUDA)
  add_executable(gpu_bench gpu_bench.cu)
  target_include_directories(gpu_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(gpu_bench PRIVATE truestep::cuda)
  add_custom_target(run_gpu_bench COMMAND gpu_bench USES_TERMINAL)
endif()
if(TRUESTEP_KERNELS_ONLY OR NOT TRUESTEP_CPU)
  return()
endif()

include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mprefer-vector-width=512 TRUESTEP_HAVE_VECTOR_WIDTH)
add_library(move_bytes MODULE move_bytes.cpp)
target_link_libraries(move_bytes PRIVATE truestep::kernels OpenMP::OpenMP_CXX)
target_compile_options(move_bytes PRIVATE
  -march=native $<$<BOOL:${TRUESTEP_HAVE_VECTOR_WIDTH}>:-mprefer-vector-width=512>)

add_executable(write_large_trace write_large_trace.cpp)
target_link_libraries(write_large_trace PRIVATE truestep::fast truestep::io)
