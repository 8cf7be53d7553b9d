# The kit's programs travel in the wheel, which bundles the libraries that they need.
include(${PROJECT_SOURCE_DIR}/tests/fast/gpu_test.cmake)
set(programs gpu_test gpu_test_on_host gpu_bench)
add_dependencies(truestep_python_kernels ${programs})
foreach(program IN LISTS programs)
  install(PROGRAMS $<TARGET_FILE:${program}> DESTINATION _truestep COMPONENT python)
endforeach()
