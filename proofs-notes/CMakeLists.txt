# Every build with tests traces the C++ again, into traced/. Only checking the proofs needs Coq.
add_executable(tracer
  tracer/catalogue.cpp tracer/envelope.cpp tracer/exact.cpp tracer/kernels.cpp tracer/main.cpp
  tracer/real.cpp tracer/reference.cpp tracer/replay.cpp tracer/term.cpp tracer/variants.cpp)
target_link_libraries(tracer PRIVATE truestep::fast truestep::io truestep::reference fmt::fmt)
# The oracle's source is compiled again, so its headers are needed and its library is not.
target_include_directories(tracer PRIVATE
  $<TARGET_PROPERTY:truestep::oracle,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(tracer PRIVATE -O0)
add_custom_target(trace ALL COMMAND tracer ${CMAKE_CURRENT_BINARY_DIR}/traced
  COMMENT "Tracing the kernels and the template")
