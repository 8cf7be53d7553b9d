truestep_library(program UNITY
  SOURCES checked.cpp coq_term.cpp lower_iterations.cpp lower_parameter.cpp lower_products.cpp
    lower_scalars.cpp lower_sums.cpp lowering.cpp program.cpp
  PUBLIC truestep::rules)
target_compile_options(truestep_program PRIVATE $<$<CONFIG:Release>:-O1>)
