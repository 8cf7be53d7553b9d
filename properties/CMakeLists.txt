# `solve` needs none of the claims, so it can be built without them.
add_library(truestep_solving OBJECT
  solving/figure.cpp solving/frame.cpp solving/report.cpp solving/task.cpp)
truestep_expose_headers(truestep_solving PUBLIC)
target_link_libraries(truestep_solving PRIVATE
  truestep::oracle truestep::reference fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
set_target_properties(truestep_solving PROPERTIES ${truestep_unity})
target_compile_options(truestep_solving PRIVATE $<$<CONFIG:Release>:-O1>)

set(plain case.cpp draw.cpp generators.cpp needs.cpp report_json.cpp report_text.cpp
  reproduction.cpp subject_run.cpp suite.cpp)
set(claims calculus.cpp evaluate.cpp path.cpp registry.cpp trial.cpp
  claims/adagrad.cpp claims/adagrad_smooth.cpp claims/adam.cpp claims/adamix_failure.cpp
  claims/adamix_identities.cpp claims/adamix_rate.cpp claims/amsgrad.cpp
  claims/amsgrad_schedules.cpp claims/descent.cpp claims/experiments.cpp claims/projection.cpp
  claims/reddi.cpp claims/sgd.cpp claims/subgradient.cpp claims/template.cpp)
set(experiments run.cpp certificates/periodic.cpp certificates/printing.cpp
  certificates/stochastic.cpp
  experiments/adagrad.cpp experiments/lecture.cpp experiments/misprints.cpp
  experiments/periodic.cpp experiments/schedule.cpp experiments/search.cpp experiments/stochastic.cpp)
set(refutation refutation/atlas.cpp refutation/circuit.cpp refutation/coq.cpp refutation/figure.cpp
  refutation/germ.cpp refutation/invariant.cpp refutation/period.cpp refutation/period_search.cpp
  refutation/refute.cpp refutation/report.cpp refutation/spike_search.cpp refutation/steady.cpp)
# The conjectures join the groups whose headers they share.
list(APPEND claims conjectures/agreement.cpp)
list(APPEND plain conjectures/agenda.cpp conjectures/drawing.cpp conjectures/examiner.cpp
  conjectures/example.cpp conjectures/general.cpp conjectures/hunt.cpp conjectures/plan.cpp
  conjectures/question.cpp conjectures/shrink.cpp conjectures/step_size.cpp conjectures/sure.cpp
  conjectures/wording.cpp conjectures/wording_json.cpp)

truestep_library(properties
  SOURCES $<TARGET_OBJECTS:truestep_solving> ${plain} ${claims} ${experiments} ${refutation}
  PUBLIC truestep::oracle truestep::reference rapidcheck
  PRIVATE truestep::mpfi fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)

truestep_list_proofs(${PROJECT_SOURCE_DIR}/proofs-notes/manifest.json
  ${CMAKE_CURRENT_BINARY_DIR}/generated/proofs.inc)
target_include_directories(truestep_properties PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Most of a file's compile time is Boost, Eigen or RapidCheck, so each group is compiled as one.
set_target_properties(truestep_properties PROPERTIES ${truestep_unity} UNITY_BUILD_MODE GROUP)
foreach(group plain claims experiments refutation)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_compile_options(truestep_properties PRIVATE $<$<CONFIG:Release>:-O1>)
