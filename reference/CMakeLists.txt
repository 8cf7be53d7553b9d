# truestep::exact is the part that the oracle needs: any rule's exact step, and its projections.
truestep_library(exact
  SOURCES active_set.cpp equations.cpp exact_optimizer.cpp feasible_set.cpp metric.cpp
    reference_subject.cpp
  PUBLIC truestep::program Boost::headers Eigen3::Eigen PkgConfig::truestep_mpfr)
truestep_library(reference
  SOURCES as_written.cpp confirmed_run.cpp from_template.cpp problems.cpp solve.cpp solve_run.cpp
  PUBLIC truestep::exact)

foreach(target truestep_exact truestep_reference)
  # The time goes into MPFR, not into this code, and Eigen is slow to optimise.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1> ${truestep_fewer_checks})
  # Most of a file's compile time is Boost and Eigen. Those that the mutants edit stay apart.
  set_target_properties(${target} PROPERTIES ${truestep_unity} UNITY_BUILD_BATCH_SIZE 0)
endforeach()
set_source_files_properties(active_set.cpp as_written.cpp feasible_set.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
