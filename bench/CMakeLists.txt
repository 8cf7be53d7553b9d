find_package(benchmark CONFIG REQUIRED)

add_library(bench_workload STATIC workload.cpp)
target_link_libraries(bench_workload PUBLIC truestep::fast truestep::io)

add_executable(adamw_bench adamw_bench.cpp)
target_link_libraries(adamw_bench PRIVATE
  bench_workload truestep::oracle benchmark::benchmark_main OpenMP::OpenMP_CXX)
# The loop that the kernel is measured against gets this machine's best instructions.
target_compile_options(adamw_bench PRIVATE -march=native)

add_executable(write_large_trace write_large_trace.cpp)
target_link_libraries(write_large_trace PRIVATE bench_workload)
