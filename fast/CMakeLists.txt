truestep_library(fast SOURCES cuda/emulated.cpp kernel_subject.cpp step_plan.cpp
  PUBLIC truestep::rules)

if(TRUESTEP_CPU)
  target_sources(truestep_fast PRIVATE cpu/step.cpp cpu/targets.cpp)
  target_link_libraries(truestep_fast PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
endif()

# A target of its own, so that a program without CUDA calls needs no CUDA runtime.
if(TRUESTEP_HAVE_CUDA)
  truestep_library(cuda SOURCES cuda/step.cu PUBLIC truestep::fast)
  if(TRUESTEP_WERROR)
    target_compile_options(truestep_cuda PRIVATE -Werror=all-warnings)
  endif()
endif()
