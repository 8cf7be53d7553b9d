truestep_library(fast
  SOURCES cuda/emulated.cpp cuda/step.cpp host_array.cpp kernel_subject.cpp recipe.cpp scalar.cpp
    stepper.cpp storage.cpp tensor_list.cpp
  PUBLIC truestep::rules)
# The kernels' source reads arrays as words of any width. On the host it is a check, and not hot.
set_source_files_properties(cuda/emulated.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-strict-aliasing;$<$<CONFIG:Release>:-O1>")

if(TRUESTEP_CPU)
  target_sources(truestep_fast PRIVATE cpu/norm.cpp cpu/step.cpp cpu/targets.cpp cpu/update.cpp)
  # A copy of a tail or a tile is held as floats, whatever its format.
  set_source_files_properties(cpu/norm.cpp cpu/targets.cpp cpu/update.cpp PROPERTIES
    COMPILE_OPTIONS -fno-strict-aliasing)
  target_link_libraries(truestep_fast PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
endif()

# A target of its own, so that a program without CUDA calls needs no CUDA runtime.
if(TRUESTEP_HAVE_CUDA)
  truestep_library(cuda SOURCES cuda/gpu.cu PUBLIC truestep::fast)
  target_compile_options(truestep_cuda PRIVATE --expt-relaxed-constexpr)
  if(TRUESTEP_WERROR)
    target_compile_options(truestep_cuda PRIVATE
      -Werror=all-warnings -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
  endif()
endif()

# libtruestep_kernels: the C functions, and nothing else.
add_library(truestep_kernels SHARED c_api.cpp)
add_library(truestep::kernels ALIAS truestep_kernels)
set_target_properties(truestep_kernels PROPERTIES EXPORT_NAME kernels SOVERSION 1)
truestep_expose_headers(truestep_kernels PUBLIC)
target_compile_definitions(truestep_kernels PRIVATE
  TRUESTEP_CPU=$<BOOL:${TRUESTEP_CPU}> TRUESTEP_CUDA=$<BOOL:${TRUESTEP_HAVE_CUDA}>)
target_link_libraries(truestep_kernels PRIVATE truestep::fast $<TARGET_NAME_IF_EXISTS:truestep_cuda>)
target_link_options(truestep_kernels PRIVATE "${truestep_only_c_functions}")
install(TARGETS truestep_kernels EXPORT truestep_shared
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
