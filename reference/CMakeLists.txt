truestep_library(reference
  SOURCES active_set.cpp as_written.cpp equations.cpp factored_optimizer.cpp feasible_set.cpp
    metric.cpp problems.cpp reference_subject.cpp solve.cpp template_optimizer.cpp
  PUBLIC truestep::rules Boost::headers Eigen3::Eigen PkgConfig::truestep_mpfr)

# The time goes into MPFR, not into this code, and Eigen is slow to optimise.
target_compile_options(truestep_reference PRIVATE $<$<CONFIG:Release>:-O1>)
