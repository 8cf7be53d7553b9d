truestep_library(reference
  SOURCES active_set.cpp as_written.cpp confirmed_run.cpp equations.cpp exact_optimizer.cpp
    feasible_set.cpp metric.cpp problems.cpp reference_subject.cpp solve.cpp solve_run.cpp
  PUBLIC truestep::program Boost::headers Eigen3::Eigen PkgConfig::truestep_mpfr)

# The time goes into MPFR, not into this code, and Eigen is slow to optimise.
target_compile_options(truestep_reference PRIVATE $<$<CONFIG:Release>:-O1>)

# Most of a file's compile time is Boost and Eigen. Those that the mutants edit stay apart.
set_target_properties(truestep_reference PROPERTIES ${truestep_unity} UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(active_set.cpp as_written.cpp feasible_set.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
